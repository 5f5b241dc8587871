/**
 * Connections to a server, and the session that keeps its login, database and transaction across them.
 *
 * <p>May use: {@code io}, {@code options}.
 */
package dev.kermes.shell.client;
