/**
 * Runs commands from the arguments or from lines of input, and prints every reply.
 *
 * <p>May use: {@code client}, {@code format}, {@code help}, {@code io}, {@code options}.
 */
package dev.kermes.shell.script;
