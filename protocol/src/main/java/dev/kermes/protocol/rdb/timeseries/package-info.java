/**
 * How RedisTimeSeries stores a time series, for the server and the tools alike.
 *
 * <p>May use: {@code protocol}, {@code rdb.module}.
 */
package dev.kermes.protocol.rdb.timeseries;
