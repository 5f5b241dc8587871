/**
 * The databases: the index of keys, deadlines, eviction, snapshots, compaction, and the one path that every change
 * takes. It knows a type only by its descriptor.
 *
 * <p>May use: {@code memory}, {@code structure}, {@code value}.
 */
package dev.kermes.server.keyspace;
