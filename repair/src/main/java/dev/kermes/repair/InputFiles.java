package dev.kermes.repair;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.kermes.protocol.files.ByteSink;
import dev.kermes.protocol.files.DataFiles;
import dev.kermes.protocol.files.FileWindow;
import dev.kermes.protocol.files.SystemErrors;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * Opens a tool's inputs. A check goes back and forth in a file, so a pipe or gzip is first copied to a temporary one.
 * That loses its name as it is opened: nobody else can read it, and it goes with the process, however that ends.
 */
public final class InputFiles implements Closeable {
    private static final int BUFFER_BYTES = 64 << 10;
    private static final int FILE_TYPE_BITS = 0xf000;
    private static final int FIFO = 0x1000;
    private static final int TAR_MAGIC_OFFSET = 257;
    private static final Map<String, String> OTHER_COMPRESSORS =
            Map.of("(\265/\375", "zstd", "\3757zXZ\0", "xz", "BZh", "bzip2", "\4\"M\30", "lz4");

    private final Streams streams;
    private final ProgressBar progress;
    private final List<FileChannel> copies = new ArrayList<>();

    /** For a tool that shows its progress by itself. */
    public InputFiles(Streams streams) {
        this(streams, new ProgressBar(new Streams(streams.in(), streams.out(), streams.err(), false)));
    }

    InputFiles(Streams streams, ProgressBar progress) {
        this.streams = streams;
        this.progress = progress;
    }

    /** Whether the path stands for bytes that come once, or for a descriptor, rather than for a file in a folder. */
    public static boolean isStream(Path path) throws IOException {
        return isStandardInput(path)
                || path.toString().matches("/(dev|proc/\\w+)/fd/\\d+")
                || (Files.readAttributes(path, BasicFileAttributes.class).isOther()
                        && DataFiles.isPosix(path)
                        && ((Integer) Files.getAttribute(path, "unix:mode") & FILE_TYPE_BITS) == FIFO);
    }

    public InputFile open(Path path) throws IOException {
        return checked(isStandardInput(path) ? copy(path, streams.in()) : openNamed(path));
    }

    /** Opens an input whose bytes the caller supplies. */
    public InputFile open(Path path, InputStream content) throws IOException {
        return checked(copy(path, content));
    }

    private static InputFile checked(InputFile input) throws IOException {
        try (FileWindow file = input.open()) {
            refuseOtherPacking(file);
        }
        return input;
    }

    @Override
    public void close() throws IOException {
        for (FileChannel copy : copies) {
            copy.close();
        }
    }

    private static boolean isStandardInput(Path path) {
        return path.toString().equals("-") || path.toString().equals("/dev/stdin");
    }

    private InputFile openNamed(Path path) throws IOException {
        if (!isStream(path)) {
            try (FileWindow file = FileWindow.open(path)) {
                if ((file.at(0) | (file.at(1) << Byte.SIZE)) != GzipReader.MAGIC) {
                    return new InputFile(path, progress);
                }
            }
        }
        try (InputStream in = Files.newInputStream(path)) {
            return copy(path, in);
        }
    }

    private InputFile copy(Path path, InputStream source) throws IOException {
        String named = System.getenv().getOrDefault("TMPDIR", "");
        Path folder = Path.of(named.isEmpty() ? System.getProperty("java.io.tmpdir") : named);
        FileChannel copy;
        try {
            copy = DataFiles.open(
                    folder.resolve("kermes-" + UUID.randomUUID()), CREATE_NEW, READ, WRITE, DELETE_ON_CLOSE);
        } catch (IOException e) {
            throw cannotCopy(path, folder, e);
        }
        copies.add(copy);
        ByteSink sink = (bytes, offset, length) -> {
            try {
                DataFiles.write(copy, bytes, offset, length);
            } catch (IOException e) {
                throw cannotCopy(path, folder, e);
            }
        };
        PushbackInputStream in = new PushbackInputStream(source, 2);
        byte[] bytes = new byte[BUFFER_BYTES];
        in.unread(bytes, 0, in.readNBytes(bytes, 0, 2));
        if (((bytes[0] & 0xff) | ((bytes[1] & 0xff) << Byte.SIZE)) == GzipReader.MAGIC) {
            return new InputFile(path, progress, copy, true, GzipReader.unpack(in, sink));
        }
        for (int count = in.read(bytes); count >= 0; count = in.read(bytes)) {
            sink.accept(bytes, 0, count);
        }
        return new InputFile(path, progress, copy, false, null);
    }

    private static IOException cannotCopy(Path path, Path folder, IOException e) {
        return new RepairRefusedException("cannot write a temporary copy of " + path + " in " + folder + ": "
                + SystemErrors.reason(e) + "; set TMPDIR to a folder that has room for all of it, unpacked");
    }

    /** Such a file would be called damaged. */
    private static void refuseOtherPacking(FileWindow file) throws IOException {
        for (Map.Entry<String, String> compressor : OTHER_COMPRESSORS.entrySet()) {
            if (file.has(0, compressor.getKey())) {
                throw new RepairRefusedException(file.name() + " is compressed with " + compressor.getValue()
                        + "; pipe it through \"" + compressor.getValue() + " -dc\", and give - as the file");
            }
        }
        boolean startsWithName = file.at(0) > 0 && "*#RV".indexOf(file.at(0)) < 0;
        if (startsWithName && file.has(TAR_MAGIC_OFFSET, "ustar")) {
            throw new RepairRefusedException(file.name() + " is a tar archive; extract it, and name what it holds");
        }
    }
}
