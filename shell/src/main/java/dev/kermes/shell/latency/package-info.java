/**
 * kermes-latency and the latency modes of kermes-cli: samplers that measure, and views that show the samples.
 *
 * <p>May use: {@code client}, {@code format}, {@code io}, {@code options}.
 */
package dev.kermes.shell.latency;
