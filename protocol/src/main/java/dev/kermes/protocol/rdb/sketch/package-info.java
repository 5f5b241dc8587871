/**
 * What the formats of RedisBloom's probabilistic types share: a value is a header, and then some arrays of bytes.
 *
 * <p>May use: {@code protocol}, {@code rdb.module}.
 */
package dev.kermes.protocol.rdb.sketch;
