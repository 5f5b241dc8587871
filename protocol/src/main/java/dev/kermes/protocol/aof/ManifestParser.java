package dev.kermes.protocol.aof;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kermes.protocol.Integers;
import dev.kermes.protocol.Quoting;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.aof.Manifest.Part;
import dev.kermes.protocol.files.FileFault;
import dev.kermes.protocol.files.FileWindow;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads lines of the form {@code file NAME seq NUMBER type b|i|h}. Other pairs are for later versions of Redis. */
final class ManifestParser {
    private static final int MAX_BYTES = 4 << 20;

    private final FileWindow file;
    private final List<Part> increments = new ArrayList<>();
    private final List<Part> history = new ArrayList<>();
    private final Set<String> loadedNames = new HashSet<>();
    private @Nullable Part base;
    private int lineStart;

    ManifestParser(FileWindow file) {
        this.file = file;
    }

    Manifest parse() throws IOException {
        if (file.size() > MAX_BYTES) {
            throw fault("a manifest is at most " + MAX_BYTES + " bytes");
        }
        byte[] bytes = new byte[(int) file.size()];
        file.read(0, bytes, bytes.length);
        lineStart = AofScanner.textStart(file);
        for (int at = lineStart; at <= bytes.length; at++) {
            if (at == bytes.length || bytes[at] == '\n') {
                parseLine(Slice.of(bytes).part(lineStart, at));
                lineStart = at + 1;
            }
        }
        if (loadedNames.isEmpty()) {
            throw new FileFault(file.name(), 0, "the manifest lists no files");
        }
        return new Manifest(base, increments, history);
    }

    private void parseLine(Slice line) throws FileFault {
        String text = line.toString().strip();
        if (text.indexOf(0) >= 0) {
            throw fault("a manifest line holds a zero byte");
        }
        if (text.isEmpty() || text.startsWith("#")) {
            return;
        }
        List<byte[]> words = Quoting.split(line);
        if (words == null || words.size() % 2 != 0) {
            throw malformed();
        }
        Part part = new Part(name(value(words, "FILE")), Integers.parse(value(words, "SEQ")));
        if (part.sequence() <= 0) {
            throw malformed();
        }
        switch (value(words, "TYPE").toString().toLowerCase(Locale.ROOT)) {
            case "b" -> setBase(part);
            case "i" -> addIncrement(part);
            case "h" -> history.add(part);
            default -> throw malformed();
        }
    }

    private void setBase(Part part) throws FileFault {
        if (base != null) {
            throw fault("the manifest lists a second base file");
        }
        base = once(part);
    }

    private void addIncrement(Part part) throws FileFault {
        if (!increments.isEmpty() && increments.get(increments.size() - 1).sequence() >= part.sequence()) {
            throw fault("the manifest's increments are out of order");
        }
        increments.add(once(part));
    }

    private Part once(Part part) throws FileFault {
        if (!loadedNames.add(part.name())) {
            throw fault("the manifest lists a file twice");
        }
        return part;
    }

    private Slice value(List<byte[]> words, String key) throws FileFault {
        for (int i = 0; i < words.size(); i += 2) {
            if (Slice.of(words.get(i)).is(key)) {
                return Slice.of(words.get(i + 1));
            }
        }
        throw malformed();
    }

    private String name(Slice bytes) throws FileFault {
        String name = new String(bytes.toBytes(), UTF_8);
        if (List.of("", ".", "..").contains(name) || name.contains("/") || name.contains("\\")) {
            throw fault(Quoting.quote(bytes) + " is not the name of a file in the manifest's folder");
        }
        try {
            return Path.of(name).toString();
        } catch (InvalidPathException e) {
            throw fault(Quoting.quote(bytes) + " cannot be a file name on this system, or in this locale");
        }
    }

    private FileFault malformed() {
        return fault("expected a manifest line, \"file NAME seq NUMBER type b|i|h\"");
    }

    private FileFault fault(String reason) {
        return new FileFault(file.name(), lineStart, reason);
    }
}
