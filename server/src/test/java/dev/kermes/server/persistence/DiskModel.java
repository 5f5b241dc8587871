package dev.kermes.server.persistence;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Knows what a power cut could leave of a folder. It promises no more than POSIX does: bytes last once their file is
 * synced, and a name once its folder is. Files only grow at the end or are cut, and each char stands for one byte.
 */
final class DiskModel {
    /** What becomes of all that is not synced. */
    enum Loss {
        ALL,
        /** As when only the process dies. */
        NONE,
        /** The older part of each file's bytes, and of the changes to names, is kept. */
        NEWEST,
        /** Files have their full length, with zeros for the newer bytes. Any of the changes to names are kept. */
        ZEROED
    }

    /** The files, by their paths within the folder. */
    record Image(SortedMap<Path, String> files) {
        static Image of(Path folder) throws IOException {
            SortedMap<Path, String> files = new TreeMap<>();
            try (var paths = Files.walk(folder)) {
                for (Path file : paths.filter(Files::isRegularFile).toList()) {
                    if (!isLock(file)) {
                        files.put(folder.relativize(file), Files.readString(file, ISO_8859_1));
                    }
                }
            }
            return new Image(files);
        }

        void writeTo(Path folder) throws IOException {
            for (var file : files.entrySet()) {
                Path path = folder.resolve(file.getKey());
                Files.createDirectories(path.getParent());
                Files.writeString(path, file.getValue(), ISO_8859_1);
            }
        }

        @Override
        public String toString() {
            return files.entrySet().stream()
                    .map(file -> file.getKey() + " (" + file.getValue().length() + ")")
                    .toList()
                    .toString();
        }
    }

    /** A file's content, whatever its name. */
    static final class Inode {
        private final StringBuilder bytes = new StringBuilder();
        private String synced = "";

        void append(String more) {
            bytes.append(more);
        }

        void truncate(long size) {
            bytes.setLength((int) size);
        }

        void sync() {
            synced = bytes.toString();
        }

        /** Linux marks the pages as clean, so no later sync writes them. */
        void failSync() {
            for (int i = synced.length(); i < bytes.length(); i++) {
                bytes.setCharAt(i, '\0');
            }
        }

        private String after(Loss loss, Random random) {
            int unsynced = bytes.length() - synced.length();
            if (loss == Loss.ALL || loss == Loss.NONE || unsynced <= 0) {
                return loss == Loss.NONE ? bytes.toString() : synced;
            }
            int lost = 1 + random.nextInt(unsynced);
            return bytes.substring(0, bytes.length() - lost) + "\0".repeat(loss == Loss.ZEROED ? lost : 0);
        }
    }

    private static final Inode FOLDER = new Inode();
    private static final Inode ABSENT = new Inode();

    /** Names that change together. */
    private static final class Change {
        final Map<Path, Inode> names;
        boolean synced;

        Change(Map<Path, Inode> names) {
            this.names = names;
        }
    }

    private final Path root;
    private final Map<Path, Inode> names = new HashMap<>();
    private final List<Change> changes = new ArrayList<>();

    /** All that is in the folder counts as synced. */
    DiskModel(Path root) throws IOException {
        this.root = root;
        try (var paths = Files.walk(root)) {
            for (Path path : paths.toList()) {
                if (Files.isDirectory(path)) {
                    createFolder(path);
                } else {
                    open(path).append(Files.readString(path, ISO_8859_1));
                    open(path).sync();
                }
            }
        }
        changes.forEach(change -> change.synced = true);
    }

    /** Creates the file if it is missing. */
    Inode open(Path file) {
        if (names.getOrDefault(file, ABSENT) == ABSENT) {
            change(Map.of(file, new Inode()));
        }
        return names.get(file);
    }

    void createFolder(Path folder) {
        change(Map.of(folder, FOLDER));
    }

    void rename(Path from, Path to) {
        change(Map.of(from, ABSENT, to, names.get(from)));
    }

    void link(Path link, Path existing) {
        change(Map.of(link, names.get(existing)));
    }

    void delete(Path file) {
        change(Map.of(file, ABSENT));
    }

    void syncFolder(Path folder) {
        for (Change change : changes) {
            change.synced |= change.names.keySet().stream().anyMatch(name -> folder.equals(name.getParent()));
        }
    }

    Image after(Loss loss, Random random) {
        int oldestKept = random.nextInt(
                1 + (int) changes.stream().filter(change -> !change.synced).count());
        SortedMap<Path, Inode> kept = new TreeMap<>();
        for (Change change : changes) {
            if (change.synced
                    || loss == Loss.NONE
                    || (loss == Loss.NEWEST && oldestKept-- > 0)
                    || (loss == Loss.ZEROED && random.nextBoolean())) {
                kept.putAll(change.names);
            }
        }
        SortedMap<Path, String> files = new TreeMap<>();
        kept.forEach((path, inode) -> {
            if (inode != ABSENT && inode != FOLDER && kept.get(path.getParent()) == FOLDER && !isLock(path)) {
                files.put(root.relativize(path), inode.after(loss, random));
            }
        });
        return new Image(files);
    }

    private void change(Map<Path, Inode> changed) {
        names.putAll(changed);
        changes.add(new Change(changed));
    }

    private static boolean isLock(Path file) {
        return file.toString().endsWith(".lock");
    }
}
