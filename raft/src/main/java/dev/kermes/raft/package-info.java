/**
 * The mode in which no acknowledged write is lost: the server as a member of a Raft group. {@link RaftMode} puts it
 * together, and {@code Member} moves between following and leading. All but {@code LeaderWatchdog} runs on the server's
 * thread.
 *
 * <p>The leader runs a command at once, and replicates its effects. So its data is ahead of the committed log, and three
 * rules keep that from showing:
 *
 * <ol>
 *   <li>Nothing leaves for a client until all effects before it are committed, and until a majority has confirmed the
 *       leader after the reads before it ({@code Proposer}).
 *   <li>A batch of effects counts only if it follows its predecessor, in the term in which it ran ({@code LogApplier}).
 *   <li>A leader that is deposed with effects in doubt closes its clients' connections, and builds its data again from
 *       the snapshot and the log ({@code Member}). A snapshot is published only once it is committed
 *       ({@code Compaction}).
 * </ol>
 *
 * <p>May use: all.
 */
package dev.kermes.raft;
