/**
 * JSON text as RedisJSON reads and spells it, with its limits and its words for mistakes. Text passes through in pieces,
 * so neither a document nor one of its strings need fit the heap.
 *
 * <p>May use: {@code protocol}.
 */
package dev.kermes.protocol.json;
