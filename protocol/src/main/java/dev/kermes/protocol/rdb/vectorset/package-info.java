/**
 * How Redis stores a vector set, for the server and the tools alike.
 *
 * <p>May use: {@code protocol}, {@code rdb.module}.
 */
package dev.kermes.protocol.rdb.vectorset;
