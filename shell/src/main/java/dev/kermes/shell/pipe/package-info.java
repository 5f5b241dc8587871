/**
 * Mass insertion with --pipe, into one server or a cluster. It counts replies and shows only errors.
 *
 * <p>May use: {@code client}, {@code cluster}, {@code format}, {@code io}, {@code options}.
 */
package dev.kermes.shell.pipe;
