/**
 * What a member keeps on disk: {@link MemberFolder} has its identity and its snapshot, and Ratis's log inside it.
 * {@link Watermark} and {@code LogCheck} find the damage that Ratis would overlook.
 *
 * <p>May use: nothing.
 */
package dev.kermes.raft.store;
