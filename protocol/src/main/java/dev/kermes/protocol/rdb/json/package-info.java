/**
 * How RedisJSON stores a document, for the server and the tools alike.
 *
 * <p>May use: {@code protocol}, {@code json}, {@code resp}, {@code rdb.module}.
 */
package dev.kermes.protocol.rdb.json;
