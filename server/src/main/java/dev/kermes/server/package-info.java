/**
 * The entry points and the wiring. {@link KermesServer} is the API for embedding, and {@link Main} the program.
 * {@code Server} puts one server together: {@code CommandPath} builds what every server has, and {@code DataServer} or
 * {@code SentinelServer} the rest. Each part is handed what it uses, and no other package knows of these classes.
 *
 * <p>An embedded server is a series of {@code EmbeddedRun}s, which share a {@code DeploymentContext}. A {@code Layout} makes
 * several into a {@link KermesTopology}, and {@code TestMode} serves one to another process.
 *
 * <p>May use: all.
 */
package dev.kermes.server;
