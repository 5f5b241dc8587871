/**
 * The syntax and summaries of commands, from the catalogue and COMMAND DOCS, for help, hints and completion.
 *
 * <p>May use: {@code client}, {@code io}.
 */
package dev.kermes.shell.help;
