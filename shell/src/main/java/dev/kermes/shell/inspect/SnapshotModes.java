package dev.kermes.shell.inspect;

import dev.kermes.protocol.files.FileWindow;
import dev.kermes.shell.client.ServerConnection;
import dev.kermes.shell.cluster.Primaries;
import dev.kermes.shell.cluster.PrimaryNode;
import dev.kermes.shell.format.CsvFormat;
import dev.kermes.shell.format.JsonFormat;
import dev.kermes.shell.format.ReplyFormat;
import dev.kermes.shell.io.Stdio;
import dev.kermes.shell.io.Threads;
import dev.kermes.shell.options.CliArguments;
import dev.kermes.shell.snapshot.DownloadFile;
import dev.kermes.shell.snapshot.SnapshotDownload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** --rdb, --functions-rdb and --replica, of one server or of a cluster. */
public record SnapshotModes(ServerScope scope, Stdio stdio) {
    private interface Job<T> {
        T run(PrimaryNode server, SnapshotDownload download) throws IOException;
    }

    public void save(String name, boolean functionsOnly) throws IOException, InterruptedException {
        Primaries cluster = scope.cluster();
        if (cluster == null) {
            try (ServerConnection connection = scope.entry().open()) {
                new SnapshotDownload(connection).save(name, functionsOnly, stdio);
            }
            return;
        }
        List<SnapshotMerge.Part> parts = new ArrayList<>();
        try {
            // Those of a group are taken together, so that they are of nearly the same moment.
            for (List<PrimaryNode> group : cluster.inReadingOrder()) {
                parts.addAll(onEach(group, (server, download) -> {
                    Path file = DownloadFile.savePart(name, sink -> download.download(functionsOnly, sink));
                    return new SnapshotMerge.Part(server, FileWindow.open(file));
                }));
            }
            if (!functionsOnly) {
                cluster.requireUnchanged();
            }
            DownloadFile.save(name, stdio, sink -> new SnapshotMerge(sink, stdio::warn).write(parts));
        } finally {
            for (SnapshotMerge.Part part : parts) {
                part.file().close();
            }
        }
    }

    /** Prints writes until a server ends its stream. */
    public void follow(CliArguments arguments) throws IOException, InterruptedException {
        ReplyFormat asked = ReplyFormat.of(arguments, stdio.out());
        ReplyFormat format = asked instanceof JsonFormat ? asked : new CsvFormat();
        onEach(scope.servers(), (server, download) -> {
            download.follow(format, stdio);
            return server;
        });
    }

    /** Runs a job on all servers at once, and fails as soon as one does. The results are in the servers' order. */
    private <T> List<T> onEach(List<PrimaryNode> servers, Job<T> job) throws InterruptedException {
        return Threads.runEach("sync", servers, server -> {
            try (ServerConnection connection = server.target().open()) {
                return job.run(server, new SnapshotDownload(connection));
            } catch (IOException e) {
                throw scope.blame(server, e);
            }
        });
    }
}
