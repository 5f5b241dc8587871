/**
 * What every family of commands is written against: its arguments, the table of handlers, renamed commands, and the
 * sections of INFO.
 *
 * <p>May use: {@code config}, {@code keyspace}, {@code log}, {@code session}.
 */
package dev.kermes.server.command;
