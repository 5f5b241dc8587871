package dev.kermes.checkaof;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.aof.AofReader;
import dev.kermes.protocol.aof.Verdict;
import dev.kermes.protocol.files.FileWindow;
import dev.kermes.repair.Streams;
import dev.kermes.testkit.Outcome;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;

/** Runs the tool in this JVM, on files whose every char stands for a byte. */
abstract class AofFixture {
    @TempDir
    Path folder;

    Path write(String name, String content) throws IOException {
        return Files.writeString(folder.resolve(name), content, ISO_8859_1);
    }

    static Outcome run(String stdin, Object... arguments) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        Streams streams =
                new Streams(new ByteArrayInputStream(stdin.getBytes(ISO_8859_1)), out, new PrintStream(err), false);
        int status = new Main(streams)
                .run(Arrays.stream(arguments).map(Object::toString).toArray(String[]::new));
        return new Outcome(status, out.toString(ISO_8859_1), err.toString(ISO_8859_1));
    }

    /** What the server would run, as "database/key" for each command. It must load whole. */
    static List<String> load(String log) throws IOException {
        AofReader reader = new AofReader(FileWindow.of("log", Slice.of(log)), 0);
        List<String> commands = new ArrayList<>();
        String database = "0";
        while (reader.next()) {
            String first = reader.request().count() > 1
                    ? reader.request().argument(1).toString()
                    : reader.spec().name();
            if (reader.spec().name().equals("SELECT")) {
                database = first;
            } else {
                commands.add(database + "/" + first);
            }
        }
        assertThat(reader.verdict().kind()).as(reader.verdict().message()).isEqualTo(Verdict.Kind.CLEAN);
        return commands;
    }

    static String read(Path file) throws IOException {
        return Files.readString(file, ISO_8859_1);
    }

    static String overwrite(String log, int offset, String bytes) {
        return log.substring(0, offset) + bytes + log.substring(Math.min(log.length(), offset + bytes.length()));
    }
}
