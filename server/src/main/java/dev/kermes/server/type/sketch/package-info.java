/**
 * What the probabilistic types share: arrays of bytes in pages, a value made of such arrays, and the guard on the
 * memory that their commands ask for.
 *
 * <p>May use: {@code command}, {@code config}, {@code keyspace}, {@code memory}, {@code type.common}, {@code value}.
 */
package dev.kermes.server.type.sketch;
