/**
 * Standard streams, the terminal, threads, a stub server for warm-ups, and the failure that ends a program.
 *
 * <p>May use: nothing.
 */
package dev.kermes.shell.io;
