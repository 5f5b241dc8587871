/**
 * The cluster protocol as a state machine: messages, gossip, failure detection, elections, the owners of slots, and the
 * text of nodes.conf. It reaches the outside only through {@link BusEnvironment}, so that tests can run it in a
 * simulation.
 *
 * <p>May use: {@code config}, {@code log}.
 */
package dev.kermes.server.cluster.bus;
