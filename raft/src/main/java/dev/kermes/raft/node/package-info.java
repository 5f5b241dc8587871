/**
 * Apache Ratis, which elects the leader and keeps the log, and all that it needs to reach other members. Nothing here
 * touches the data: the server's thread submits entries to a {@link Node}, and reads the committed ones from it.
 *
 * <p>Ratis runs over this project's links, since its own transports know no shared secret, and since some of its
 * behaviour in version 3.2.2 has to be kept out of reach. {@code Appender}, {@code Follower} and {@link ReadRounds} each
 * say which.
 *
 * <p>May use: {@code link}, {@code store}.
 */
package dev.kermes.raft.node;
