/**
 * Hashes: packed or in a table, with the deadlines of their fields, and their commands.
 *
 * <p>May use: {@code command}, {@code config}, {@code dispatch}, {@code keyspace}, {@code memory}, {@code structure},
 * {@code type.common}, {@code value}.
 */
package dev.kermes.server.type.hash;
