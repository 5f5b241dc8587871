package dev.kermes.dist;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;

/** Writes what the packages hold beside the programs, each file where the tarball or the .deb has it. */
public final class Extras {
    private static final Set<String> IN_REDIS =
            Set.of("server", "cli", "sentinel", "benchmark", "check-aof", "check-rdb");
    private static final Map<String, String> DEBIAN_SETTINGS = Map.of(
            "port",
            "# The package leaves the default, 6379, to Debian's Redis. To take that one's place, stop it and use 6379.\n"
                    + "port 6380",
            "dir",
            "# The service may write only here, unless `systemctl edit kermes` adds ReadWritePaths=.\n"
                    + "dir /var/lib/kermes");

    private final Path tar;
    private final Path deb;

    private Extras(Path tar, Path deb) {
        this.tar = tar;
        this.deb = deb;
    }

    /** Takes the man pages' templates, the folder in which the programs are laid out, and one for the .deb's files. */
    public static void main(String[] arguments) throws IOException {
        new Extras(Path.of(arguments[1]), Path.of(arguments[2])).writeAll(Path.of(arguments[0]));
    }

    private void writeAll(Path templates) throws IOException {
        Map<String, Program> programs = new TreeMap<>();
        for (Path launcher : list(tar.resolve("bin"))) {
            if (launcher.toString().endsWith(".cmd")) {
                continue;
            }
            Program program = Program.of(launcher);
            programs.put(program.name(), program);
            add(program);
        }
        for (Path template : list(templates)) {
            add(new ManPage(template, programs));
        }
        write(tar.resolve("etc/kermes.conf"), SampleConfig.text(Map.of()));
        write(deb.resolve("etc/kermes/kermes.conf"), SampleConfig.text(DEBIAN_SETTINGS));
        write(tar.resolve("THIRD-PARTY-NOTICES.txt"), Notices.text(list(tar.resolve("lib"))));
        // This link is not packed. The assembly plugin would leave out those in usr/bin if they led nowhere.
        link(deb.resolve("usr/share/kermes"), tar.toString());
    }

    private void add(Program program) throws IOException {
        String name = program.name();
        write(tar.resolve("share/bash-completion/completions/" + name), Completion.bash(program));
        write(deb.resolve("usr/share/bash-completion/completions/" + name), Completion.bash(program));
        write(tar.resolve("share/zsh/site-functions/_" + name), Completion.zsh(program));
        write(deb.resolve("usr/share/zsh/vendor-completions/_" + name), Completion.zsh(program));
        link(deb.resolve("usr/bin/" + name), "../share/kermes/bin/" + name);
        String job = name.substring("kermes-".length());
        if (IN_REDIS.contains(job)) {
            link(tar.resolve("redis-bin/redis-" + job), "../bin/" + name);
        }
    }

    private void add(ManPage page) throws IOException {
        String text = page.text();
        write(tar.resolve("share/" + page.path()), text);
        Path packed = fresh(deb.resolve("usr/share/" + page.path() + ".gz"));
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(packed))) {
            out.write(text.getBytes(UTF_8));
        }
    }

    private static List<Path> list(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.toList();
        }
    }

    private static void write(Path file, String text) throws IOException {
        Files.writeString(fresh(file), text);
    }

    private static void link(Path link, String target) throws IOException {
        Files.createSymbolicLink(fresh(link), Path.of(target));
    }

    private static Path fresh(Path file) throws IOException {
        Files.createDirectories(file.getParent());
        Files.deleteIfExists(file);
        return file;
    }
}
