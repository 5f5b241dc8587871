/**
 * Command lines: the options, their parser and help text, and the frame that the three programs run in.
 *
 * <p>May use: {@code io}.
 */
package dev.kermes.shell.options;
