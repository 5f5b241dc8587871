package dev.kermes.raft.node;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.files.AtomicFile;
import dev.kermes.protocol.files.FileWindow;
import dev.kermes.protocol.rdb.RdbReader;
import dev.kermes.protocol.rdb.RdbVisitor;
import dev.kermes.raft.link.Address;
import dev.kermes.raft.link.Frame;
import dev.kermes.raft.link.Frame.Kind;
import dev.kermes.raft.link.Link;
import dev.kermes.raft.store.Checkpoint;
import dev.kermes.raft.store.MemberFolder;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Another member's snapshot, synced and checked, in a file that is not published yet. */
record SnapshotCopy(Path file, Checkpoint checkpoint) {
    private static final int PIECE_BYTES = 256 << 10;

    static SnapshotCopy fetch(NodeContext context, Address source) throws IOException {
        Path file = context.folder().newSnapshotFile();
        try (Link link = context.links().dial(source);
                AtomicFile out = new AtomicFile(file)) {
            Checkpoint checkpoint =
                    Checkpoint.decode(link.call(Kind.SNAPSHOT, "").text());
            for (Frame piece = link.receive(); piece.body().length > 0; piece = link.receive()) {
                out.write(Slice.of(piece.body()));
            }
            check(out.temporary());
            out.commit();
            return new SnapshotCopy(file, checkpoint);
        }
    }

    /** The other end of {@link #fetch}. */
    static void send(MemberFolder folder, Link link) throws IOException {
        Checkpoint checkpoint = folder.snapshot();
        if (checkpoint == null) {
            throw new IOException("it has no snapshot yet");
        }
        try (InputStream in = Files.newInputStream(folder.fileOf(checkpoint))) {
            link.send(Kind.REPLY, checkpoint.encode());
            byte[] piece;
            do {
                piece = in.readNBytes(PIECE_BYTES);
                link.send(Kind.REPLY, piece);
            } while (piece.length > 0);
        }
    }

    /** Damage on the sender's disk must not replace what this member has. */
    private static void check(Path file) throws IOException {
        try (FileWindow window = FileWindow.open(file)) {
            RdbReader reader = RdbReader.open(window);
            while (reader.next(RdbVisitor.NOBODY)) {
                // Reading is the check.
            }
            if (!reader.isVerified()) {
                throw new IOException("its snapshot has no checksum");
            }
        }
    }
}
