/**
 * The commands on a client's own connection and on those of others: HELLO, AUTH, PING, SELECT, RESET and CLIENT.
 *
 * <p>May use: {@code command}, {@code config}, {@code dispatch}, {@code keyspace}, {@code session}, {@code tracking}.
 */
package dev.kermes.server.session.commands;
