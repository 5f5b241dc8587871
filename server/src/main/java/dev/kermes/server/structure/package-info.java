/**
 * The structures that several types share, or a type and the keyspace: packed strings, the table of members, and the
 * tree of scores.
 *
 * <p>May use: {@code memory}, {@code value}.
 */
package dev.kermes.server.structure;
