/**
 * Prints replies and reports as raw or readable text, CSV or JSON. Nothing here sends a command.
 *
 * <p>May use: {@code client}, {@code io}, {@code options}.
 */
package dev.kermes.shell.format;
