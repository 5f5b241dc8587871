/**
 * The way from a request to its handler: admission, execution, transactions, blocking and CLIENT PAUSE. Clients,
 * scripts and a primary's stream all come through here. Persistence and a cluster attach through {@link Storage} and
 * {@link ClusterRouter}.
 *
 * <p>May use: {@code command}, {@code config}, {@code keyspace}, {@code log}, {@code memory}, {@code monitoring},
 * {@code pubsub}, {@code session}, {@code tracking}, {@code value}.
 */
package dev.kermes.server.dispatch;
