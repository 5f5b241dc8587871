/**
 * Time series and the TS commands, with RedisTimeSeries's replies. {@link Series} is the value, {@code SampleCodec} its
 * compression, {@code Compaction} and {@code Links} its rules, and {@code RangeScan} runs a query.
 *
 * <p>May use: {@code command}, {@code config}, {@code dispatch}, {@code keyspace}, {@code memory}, {@code session},
 * {@code type.common}, {@code value}.
 */
package dev.kermes.server.type.timeseries;
