package dev.kermes.shell.inspect;

import dev.kermes.protocol.files.FileWindow;
import dev.kermes.shell.client.Connection;
import dev.kermes.shell.cluster.Primaries;
import dev.kermes.shell.cluster.Primary;
import dev.kermes.shell.format.CsvFormat;
import dev.kermes.shell.format.Format;
import dev.kermes.shell.format.JsonFormat;
import dev.kermes.shell.io.Stdio;
import dev.kermes.shell.io.Threads;
import dev.kermes.shell.options.Arguments;
import dev.kermes.shell.snapshot.SnapshotDownload;
import dev.kermes.shell.snapshot.SnapshotFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** --rdb, --functions-rdb and --replica, of one server or of a cluster. */
public record Snapshots(Scope scope, Stdio stdio) {
    private interface Job<T> {
        T run(Primary server, SnapshotDownload download) throws IOException;
    }

    public void save(String name, boolean functionsOnly) throws IOException, InterruptedException {
        Primaries cluster = scope.cluster();
        if (cluster == null) {
            try (Connection connection = scope.entry().open()) {
                new SnapshotDownload(connection).save(name, functionsOnly, stdio);
            }
            return;
        }
        List<SnapshotMerge.Part> parts = new ArrayList<>();
        try {
            // Those of a group are taken together, so that they are of nearly the same moment.
            for (List<Primary> group : cluster.inReadingOrder()) {
                parts.addAll(onEach(group, (server, download) -> {
                    Path file = SnapshotFile.savePart(name, sink -> download.download(functionsOnly, sink));
                    return new SnapshotMerge.Part(server, FileWindow.open(file));
                }));
            }
            if (!functionsOnly) {
                cluster.requireUnchanged();
            }
            SnapshotFile.save(name, stdio, sink -> new SnapshotMerge(sink, stdio::warn).write(parts));
        } finally {
            for (SnapshotMerge.Part part : parts) {
                part.file().close();
            }
        }
    }

    /** Prints writes until a server ends its stream. */
    public void follow(Arguments arguments) throws IOException, InterruptedException {
        Format asked = Format.of(arguments, stdio.out());
        Format format = asked instanceof JsonFormat ? asked : new CsvFormat();
        onEach(scope.servers(), (server, download) -> {
            download.follow(format, stdio);
            return server;
        });
    }

    /** Runs a job on all servers at once, and fails as soon as one does. The results are in the servers' order. */
    private <T> List<T> onEach(List<Primary> servers, Job<T> job) throws InterruptedException {
        return Threads.runEach("sync", servers, server -> {
            try (Connection connection = server.target().open()) {
                return job.run(server, new SnapshotDownload(connection));
            } catch (IOException e) {
                throw scope.blame(server, e);
            }
        });
    }
}
