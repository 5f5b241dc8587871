/**
 * Byte strings, numbers, quoting and hash slots, as the server and all the tools read and write them. Each subpackage
 * holds one format or facility that they share.
 *
 * <p>May use: nothing.
 */
package dev.kermes.protocol;
