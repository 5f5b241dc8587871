/**
 * What the server remembers about one client: its database, user, transaction, watches, subscriptions and blocked
 * command. It holds state, and runs nothing.
 *
 * <p>May use: {@code keyspace}, {@code value}.
 */
package dev.kermes.server.session;
