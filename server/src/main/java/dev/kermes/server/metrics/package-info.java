/**
 * Measurements of latency: histograms, the latency monitor's events, and the reports on them. Any part of the server
 * may record here.
 *
 * <p>May use: {@code keyspace}.
 */
package dev.kermes.server.metrics;
