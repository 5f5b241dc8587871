/**
 * kermes-check-aof, which checks, lists, truncates and salvages an append-only file. The format itself is in the
 * protocol module, and the salvage of snapshots in the repair module.
 *
 * <p>May use: nothing.
 */
package dev.kermes.checkaof;
