/**
 * The commands on strings, with counters and bitmaps. The value itself is in {@code value}, since the keyspace needs
 * it.
 *
 * <p>May use: {@code command}, {@code config}, {@code dispatch}, {@code keyspace}, {@code memory}, {@code type.common},
 * {@code value}.
 */
package dev.kermes.server.type.string;
