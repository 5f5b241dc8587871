/**
 * Downloads a snapshot from one server, as a replica would, and saves it safely.
 *
 * <p>May use: {@code client}, {@code format}, {@code io}, {@code options}.
 */
package dev.kermes.shell.snapshot;
