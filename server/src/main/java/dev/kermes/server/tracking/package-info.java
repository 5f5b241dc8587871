/**
 * Client-side caching: which client has read which key, and the messages that invalidate them.
 *
 * <p>May use: {@code command}, {@code config}, {@code keyspace}, {@code session}.
 */
package dev.kermes.server.tracking;
