/**
 * RESP2 and RESP3: the parsers and writers of requests and replies, and the queue of bytes that they write to.
 *
 * <p>May use: {@code protocol}.
 */
package dev.kermes.protocol.resp;
