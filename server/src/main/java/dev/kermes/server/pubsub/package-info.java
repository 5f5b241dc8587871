/**
 * Channels, patterns and shard channels, with their commands.
 *
 * <p>May use: {@code command}, {@code keyspace}, {@code session}.
 */
package dev.kermes.server.pubsub;
