/**
 * How RedisBloom stores a Top-K list, for the server and the tools alike.
 *
 * <p>May use: {@code protocol}, {@code resp}, {@code rdb.module}, {@code rdb.sketch}.
 */
package dev.kermes.protocol.rdb.topk;
