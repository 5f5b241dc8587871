/**
 * Both sides of replication. {@code PrimarySide} feeds replicas from the backlog, after a full sync where they need
 * one, and {@code ReplicaOf} follows a primary over a {@code PrimaryLink}. WAIT and FAILOVER are here too. The rest of
 * the server sees {@link Replication}, which commands know as {@code Storage} and {@code ReplicaProgress}.
 *
 * <p>May use: {@code admin}, {@code command}, {@code config}, {@code dispatch}, {@code keyspace}, {@code log},
 * {@code memory}, {@code net}, {@code persistence}, {@code session}, {@code session.commands}.
 */
package dev.kermes.server.replication;
