/**
 * T-digests and the TDIGEST commands, with RedisBloom's sizes, estimates and replies.
 *
 * <p>May use: {@code command}, {@code keyspace}, {@code memory},
 * {@code type.common}, {@code type.sketch}, {@code value}.
 */
package dev.kermes.server.type.tdigest;
