/**
 * How RedisBloom stores a cuckoo filter, for the server and the tools alike.
 *
 * <p>May use: {@code protocol}, {@code rdb.module}, {@code rdb.sketch}.
 */
package dev.kermes.protocol.rdb.cuckoo;
