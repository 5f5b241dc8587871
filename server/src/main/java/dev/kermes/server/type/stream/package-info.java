/**
 * Streams with their consumer groups: the trees that hold them, their commands, and their forms in an RDB and an AOF.
 *
 * <p>May use: {@code command}, {@code config}, {@code dispatch}, {@code keyspace}, {@code memory}, {@code type.common},
 * {@code value}.
 */
package dev.kermes.server.type.stream;
