/**
 * The actions of --cluster, and the search for a cluster's primaries that other modes need under -c.
 *
 * <p>May use: {@code client}, {@code format}, {@code io}, {@code options}, {@code snapshot}.
 */
package dev.kermes.shell.cluster;
