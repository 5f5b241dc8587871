package dev.kermes.checkaof;

import dev.kermes.protocol.aof.AofScanner;
import dev.kermes.protocol.aof.AofScanner.Item;
import dev.kermes.protocol.aof.AofWriter;
import dev.kermes.protocol.files.ByteSink;
import dev.kermes.protocol.files.FileWindow;
import dev.kermes.repair.FunctionLibraries;
import dev.kermes.repair.RepairReport;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The commands of the one file that a rewrite makes. They are copied through the window, whatever their size. */
final class PlainAof {
    private final OutputStream out;
    private final ByteSink sink;
    private final Set<String> unwanted;
    private final FunctionLibraries libraries;
    private final RepairReport report;
    private int database = -1;
    private long kept;
    private long dropped;

    /** {@code unwanted} names, in capitals, the commands to leave out. */
    PlainAof(OutputStream out, Set<String> unwanted, FunctionLibraries libraries, RepairReport report) {
        this.libraries = libraries;
        this.out = out;
        this.sink = out::write;
        this.unwanted = unwanted;
        this.report = report;
    }

    /** Returns why the command is lost, if it would stop a server that has loaded those before it. */
    @Nullable
    String command(Item item, AofScanner command, int database) throws IOException {
        String name = unwanted.isEmpty() ? "" : RedisCommands.name(command);
        if (unwanted.contains(name)) {
            dropped++;
            String file = command.file().name();
            report.add(
                    "dropped",
                    "Dropped: " + file + ", offset " + command.start() + ": " + name,
                    Map.of("file", file, "offset", command.start(), "command", name));
            return null;
        }
        String fault = item == Item.COMMAND ? libraries.follow(command) : null;
        if (fault != null) {
            return fault;
        }
        if (database != this.database) {
            this.database = database;
            out.write(AofWriter.select(database).toBytes());
        }
        kept++;
        copy(command.file(), command.start(), command.end());
        return null;
    }

    void copy(FileWindow file, long start, long end) throws IOException {
        file.copy(start, end, sink);
    }

    long kept() {
        return kept;
    }

    long dropped() {
        return dropped;
    }
}
