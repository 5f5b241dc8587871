package dev.kermes.raft.node;

import dev.kermes.raft.link.Address;
import dev.kermes.raft.link.Links;
import dev.kermes.raft.store.MemberFolder;
import dev.kermes.server.log.Log;
import java.util.concurrent.Executor;

/**
 * What the classes of this package share.
 *
 * @param threads has a thread for each task
 * @param wake ends the sleep of the server's thread
 */
public record NodeContext(
        Address self,
        MemberFolder folder,
        Links links,
        long electionTimeoutMs,
        long segmentBytes,
        Executor threads,
        Runnable wake,
        Log log) {}
