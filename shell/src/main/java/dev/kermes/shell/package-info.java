/**
 * kermes-cli's entry point, which picks a mode from the options and hands over to that mode's package.
 *
 * <p>May use: all.
 */
package dev.kermes.shell;
