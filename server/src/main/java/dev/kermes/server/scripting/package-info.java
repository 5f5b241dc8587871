/**
 * Lua scripts and functions: EVAL, FCALL and their relatives, the interpreter, and the libraries that scripts may use.
 * The rest of the server sees {@link Scripting}. Scripts run commands through {@code ScriptCalls}, and persistence
 * keeps functions through {@code StoredFunctions}.
 *
 * <p>May use: {@code command}, {@code config}, {@code dispatch}, {@code keyspace}, {@code log}, {@code memory},
 * {@code session}.
 */
package dev.kermes.server.scripting;
