/**
 * The server's log, with its levels and the layout of its lines.
 *
 * <p>May use: nothing.
 */
package dev.kermes.server.log;
