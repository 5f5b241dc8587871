/**
 * kermes-benchmark. It drives sockets that never block, and checks replies without building them.
 *
 * <p>May use: {@code client}, {@code format}, {@code io}, {@code options}.
 */
package dev.kermes.shell.benchmark;
