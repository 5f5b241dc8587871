/**
 * The directives. {@link Config} declares each one with its format and default, and other classes here read and rewrite
 * config files. A part of the server follows the {@link Setting}s that concern it.
 *
 * <p>May use: nothing.
 */
package dev.kermes.server.config;
