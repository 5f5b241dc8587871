/**
 * The append-only file and its manifest. The server and kermes-check-aof read them with the same code, so what the tool
 * calls valid is what the server loads.
 *
 * <p>May use: {@code protocol}, {@code catalogue}, {@code files}, {@code resp}.
 */
package dev.kermes.protocol.aof;
