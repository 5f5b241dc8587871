/**
 * Memory outside the Java heap: arenas, the allocator, the budget, and the hash table that is built on them. Nothing
 * here knows what is stored.
 *
 * <p>May use: nothing.
 */
package dev.kermes.server.memory;
