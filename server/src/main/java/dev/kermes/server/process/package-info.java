/**
 * What the server does as a process of its own: signals, the PID file, running as a daemon or under a supervisor, and
 * where the log goes.
 *
 * <p>May use: {@code config}, {@code log}.
 */
package dev.kermes.server.process;
