/**
 * The commands that inspect and steer the server as a whole: CONFIG, COMMAND, DEBUG, MEMORY, LATENCY, FLUSHALL and
 * SHUTDOWN, and the general sections of INFO. A command that concerns one part of the server lies with that part.
 *
 * <p>May use: {@code command}, {@code config}, {@code dispatch}, {@code keyspace}, {@code log}, {@code memory},
 * {@code metrics}, {@code pubsub}, {@code session}.
 */
package dev.kermes.server.admin;
