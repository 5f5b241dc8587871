/**
 * The commands on keys of any type, such as DEL, EXPIRE, SCAN, SORT and OBJECT. Redis calls this group generic.
 *
 * <p>May use: {@code command}, {@code dispatch}, {@code keyspace}, {@code session}, {@code type.common},
 * {@code type.hash}, {@code type.list}, {@code type.set}, {@code type.zset}, {@code value}.
 */
package dev.kermes.server.generic;
