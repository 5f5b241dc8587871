/**
 * A sentinel: it watches primaries and replicas, agrees with other sentinels that one is down, and fails over.
 * {@code Sentinel} is a state machine that reaches the outside only through {@code SentinelEnvironment}, so that tests
 * can run it in a simulation. {@link SentinelMode} gives it a real server's sockets, file and commands.
 *
 * <p>May use: {@code admin}, {@code command}, {@code config}, {@code dispatch}, {@code keyspace}, {@code log},
 * {@code net}, {@code pubsub}, {@code session}.
 */
package dev.kermes.server.sentinel;
