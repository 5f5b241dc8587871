/**
 * JSON documents and the JSON commands, with RedisJSON's paths and replies. {@code Item} explains how a value is packed,
 * {@code ChunkTree} how a long one is kept, and {@code BlockTable} how a change is taken back.
 *
 * <p>May use: {@code command}, {@code dispatch}, {@code keyspace}, {@code memory}, {@code type.common}, {@code value}.
 */
package dev.kermes.server.type.json;
