/**
 * Standard streams, the terminal, threads, and the failure that ends a program. Nothing here knows of a server.
 *
 * <p>May use: nothing.
 */
package dev.kermes.shell.io;
