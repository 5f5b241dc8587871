/**
 * What every type has in common: the cell in which a value lies, the view of it, and the descriptor and registry
 * through which the rest of the server reaches a type. The plain forms of elements in an RDB, an AOF and a digest are
 * here too, and so are strings, which the keyspace stores itself.
 *
 * <p>May use: {@code memory}.
 */
package dev.kermes.server.value;
