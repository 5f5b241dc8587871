package dev.kermes.server.net;

/**
 * Keeps what is written to clients from leaving until it is known to be true. Tickets only rise, and are released in
 * order.
 */
public interface ReplyGate {
    /** The ticket for all that has been written to clients by now. */
    long ticket();

    /** The highest ticket whose bytes may leave. It is asked after each flush. */
    long released();
}
