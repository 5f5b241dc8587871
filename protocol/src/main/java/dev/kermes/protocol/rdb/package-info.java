/**
 * The RDB format of snapshots and DUMP payloads, with its encodings and checksum. Values pass through a visitor, so
 * nothing here knows how the server stores them.
 *
 * <p>May use: {@code protocol}, {@code files}, {@code resp}, {@code rdb.*}.
 */
package dev.kermes.protocol.rdb;
