/**
 * The server's files: RDB snapshots, the AOF, loading at the start, and the backups made before a flush. The rest of
 * the server sees {@link Persistence}, which commands know as {@code Storage}. Replication gets the snapshot for a full
 * sync from {@link FullSyncSource}, and loads one with {@link FullSyncLoader}.
 *
 * <p>May use: {@code command}, {@code config}, {@code dispatch}, {@code keyspace}, {@code log}, {@code memory},
 * {@code metrics}, {@code session}, {@code value}.
 */
package dev.kermes.server.persistence;
