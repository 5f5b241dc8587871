/**
 * Lists: a packed chunk while small and a quicklist of chunks when large, and their commands.
 *
 * <p>May use: {@code command}, {@code config}, {@code dispatch}, {@code keyspace}, {@code memory}, {@code type.common},
 * {@code value}.
 */
package dev.kermes.server.type.list;
