/**
 * The interactive prompt: line editing, completion, hints and the history.
 *
 * <p>May use: {@code client}, {@code format}, {@code help}, {@code io}, {@code options}, {@code script}.
 */
package dev.kermes.shell.prompt;
