/**
 * What is noted of each command as it runs: its time, the counts of calls and errors, SLOWLOG and MONITOR.
 *
 * <p>May use: {@code command}, {@code config}, {@code keyspace}, {@code log}, {@code metrics}, {@code session}.
 */
package dev.kermes.server.monitoring;
