package dev.kermes.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.kermes.protocol.HashSlot;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.catalogue.Catalogue;
import dev.kermes.protocol.catalogue.CommandSpec;
import dev.kermes.protocol.files.DataFiles;
import dev.kermes.protocol.resp.Reply;
import dev.kermes.protocol.resp.Request;
import dev.kermes.server.config.BadSetting;
import dev.kermes.server.session.Command;
import dev.kermes.server.testing.CommandText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A test's first data, as the commands that make it. So it reaches the right shards, their replicas and their AOFs. */
record Seed(List<Request> commands) {
    private static final Pattern RDB_HEADER = Pattern.compile("(?s)(REDIS\\d{4}|VALKEY\\d{3}).*");
    private static final int RDB_HEADER_BYTES = 9;
    private static final String BYTE_ORDER_MARK = "\u00ef\u00bb\u00bf";

    /** Each source is a script or an RDB. The clock says which keys of an RDB have expired. */
    static Seed read(List<byte[]> sources, InstantSource clock) {
        List<Request> commands = new ArrayList<>();
        for (byte[] source : sources) {
            String header = new String(source, 0, Math.min(source.length, RDB_HEADER_BYTES), ISO_8859_1);
            commands.addAll(RDB_HEADER.matcher(header).matches() ? fromRdb(source, clock) : fromScript(source));
            commands.add(request("SELECT", 0));
        }
        return new Seed(commands);
    }

    /** What makes room for it. Functions go only if the seed has its own, since an application loads those once. */
    List<Request> clearing() {
        boolean hasFunctions =
                commands.stream().anyMatch(command -> command.argument(0).is("FUNCTION"));
        List<Request> steps = new ArrayList<>(List.of(request("CLIENT", "UNPAUSE"), request("FLUSHALL")));
        if (hasFunctions) {
            steps.add(request("FUNCTION", "FLUSH"));
        }
        return steps;
    }

    /** For one shard of a cluster: the commands on its slots, and those with no key. */
    List<Request> commandsFor(IntPredicate hasSlot) {
        return commands.stream()
                .filter(command -> {
                    CommandSpec spec = Catalogue.standard().find(command, new Slice());
                    List<Slice> keys = spec == null || !spec.accepts(command.count())
                            ? List.of()
                            : new Command(spec, command).keys();
                    return keys.isEmpty() || hasSlot.test(HashSlot.of(keys.get(0)));
                })
                .toList();
    }

    private static List<Request> fromScript(byte[] script) {
        return new String(script, ISO_8859_1)
                .replaceFirst("^" + BYTE_ORDER_MARK, "")
                .lines()
                .filter(line -> !line.stripLeading().startsWith("#"))
                .map(line -> CommandText.parse(Slice.of(line)))
                .filter(request -> request.count() > 0)
                .toList();
    }

    /** A server of its own loads a copy of the file, and gives up each key as DUMP does. */
    private static List<Request> fromRdb(byte[] rdb, InstantSource clock) {
        try {
            Path folder = Files.createTempDirectory("kermes");
            try {
                Files.write(folder.resolve("dump.rdb"), rdb);
                try (KermesServer server = KermesServer.builder()
                        .dir(folder)
                        .config("appendonly no\nsave ''\ndatabases 256\nloglevel nothing")
                        .password(UUID.randomUUID().toString())
                        .clock(InstantSource.fixed(clock.instant()))
                        .start()) {
                    return dump(server);
                }
            } finally {
                EmbeddedRun.remove(folder);
            }
        } catch (IllegalStateException e) {
            throw new IllegalStateException("The seed's RDB does not load. " + e.getMessage(), e);
        } catch (IOException e) {
            throw new BadSetting("the seed needs a temporary folder: " + DataFiles.describe(e));
        }
    }

    private static List<Request> dump(KermesServer server) {
        List<Request> commands = new ArrayList<>();
        if (!server.call("FUNCTION", "LIST").items().isEmpty()) {
            commands.add(request(
                    "FUNCTION", "RESTORE", server.call("FUNCTION", "DUMP").text(), "REPLACE"));
        }
        Matcher databases = Pattern.compile("(?m)^db(\\d+):")
                .matcher(server.call("INFO", "keyspace").string());
        while (databases.find()) {
            Request select = request("SELECT", databases.group(1));
            commands.add(select);
            List<Reply> keys =
                    server.runAll(List.of(select, request("KEYS", "*"))).get(1).items();
            List<Request> questions = new ArrayList<>(List.of(select));
            keys.forEach(
                    key -> questions.addAll(List.of(request("PEXPIRETIME", key.text()), request("DUMP", key.text()))));
            List<Reply> answers = server.runAll(questions);
            for (int i = 0; i < keys.size(); i++) {
                long deadlineMs = Math.max(0, answers.get(2 * i + 1).integer());
                commands.add(request(
                        "RESTORE",
                        keys.get(i).text(),
                        deadlineMs,
                        answers.get(2 * i + 2).text(),
                        "REPLACE",
                        "ABSTTL"));
            }
        }
        return commands;
    }

    /** Each char of a word's text stands for one byte. */
    private static Request request(Object... words) {
        return Request.of(Stream.of(words)
                .map(word -> word.toString().getBytes(ISO_8859_1))
                .toList());
    }
}
