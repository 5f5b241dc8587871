/**
 * The description of every command: its arity, flags, keys, syntax and summary. It is read from one text file for each
 * group of commands, and runs nothing.
 *
 * <p>May use: {@code protocol}, {@code resp}.
 */
package dev.kermes.protocol.catalogue;
