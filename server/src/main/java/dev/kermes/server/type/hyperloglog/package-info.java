/**
 * HyperLogLogs, which are strings in Redis's sparse and dense formats, and their commands.
 *
 * <p>May use: {@code command}, {@code config}, {@code keyspace}, {@code memory}, {@code structure}, {@code value}.
 */
package dev.kermes.server.type.hyperloglog;
