/**
 * Where the module {@code raft} attaches: {@link Consensus} is all that the server knows of it, and {@link RaftModule}
 * loads it for a server that has {@code raft-members}.
 *
 * <p>May use: {@code command}, {@code config}, {@code dispatch}, {@code keyspace}, {@code log}, {@code net},
 * {@code persistence}, {@code pubsub}, {@code session}.
 */
package dev.kermes.server.consensus;
