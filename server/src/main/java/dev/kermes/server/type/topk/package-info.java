/**
 * Top-K lists and the TOPK commands, with RedisBloom's hashes, sizes and replies.
 *
 * <p>May use: {@code command}, {@code keyspace}, {@code memory}, {@code structure},
 * {@code type.common}, {@code type.sketch}, {@code value}.
 */
package dev.kermes.server.type.topk;
