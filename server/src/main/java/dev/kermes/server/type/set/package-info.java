/**
 * Sets: packed integers, packed strings or a table, and their commands. Sorted sets use its intersections and
 * differences too.
 *
 * <p>May use: {@code command}, {@code config}, {@code dispatch}, {@code keyspace}, {@code memory}, {@code structure},
 * {@code type.common}, {@code value}.
 */
package dev.kermes.server.type.set;
