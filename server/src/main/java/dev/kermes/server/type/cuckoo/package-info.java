/**
 * Cuckoo filters and the CF commands, with RedisBloom's hashes, sizes and replies.
 *
 * <p>May use: {@code command}, {@code config}, {@code keyspace}, {@code memory}, {@code structure},
 * {@code type.common}, {@code type.sketch}, {@code value}.
 */
package dev.kermes.server.type.cuckoo;
