/**
 * What a test can do to one server: move its clock, cause faults, record its commands, and run commands with no socket.
 * The embedding API and {@code --test-mode} both use it. A server that nobody tests has none of it on its path.
 *
 * <p>May use: {@code command}, {@code dispatch}, {@code keyspace}, {@code net}, {@code session}.
 */
package dev.kermes.server.testing;
