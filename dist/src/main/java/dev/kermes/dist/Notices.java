package dev.kermes.dist;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** THIRD-PARTY-NOTICES.txt: each bundled library, with the licence and notice files that its jars hold. */
final class Notices {
    private static final String INTRODUCTION = """
            Kermes comes with the libraries below, each under its own licence. The files in lib/native are unpacked from
            their jars. The Apache License 2.0, which several of them share, is at the end.
            """;
    private static final String NETTY_CREDITS = """
            Netty holds JCTools, under the same licence. It credits the other works that it draws on in
            https://github.com/netty/netty/blob/4.2/NOTICE.txt
            """;
    private static final String RATIS_CREDITS = """
            Its jar ratis-thirdparty-misc holds Protocol Buffers, Guava, Gson, gRPC, Netty with BoringSSL, OpenCensus and
            Dropwizard Metrics. Their further licences are in that jar's folder META-INF/license.
            """;
    private static final String APACHE = "Apache License 2.0";
    private static final Pattern LEGAL_FILE = Pattern.compile("(?i)(META-INF/)?[^/]*(licen[cs]e|notice|copying)[^/]*");

    /** {@code jars} matches the names of its jars without their version. {@code more} is what those do not say. */
    private record Library(String jars, String title, String licence, String more) {
        Library(String jars, String title, String licence) {
            this(jars, title, licence, "");
        }
    }

    private final List<Path> files;
    private final StringBuilder text = new StringBuilder(INTRODUCTION);

    private Notices(List<Path> files) {
        this.files = files;
    }

    /** Takes the files in the folder lib. */
    static String text(List<Path> files) throws IOException {
        Notices notices = new Notices(files);
        for (Library library : libraries()) {
            notices.add(library);
        }
        notices.addApacheLicence();
        return notices.text.toString();
    }

    private static List<Library> libraries() throws IOException {
        return List.of(
                new Library(
                        "asm", "ASM, by INRIA and France Telecom", "BSD 3-Clause License", resource("asm-license.txt")),
                new Library("commons-(codec|csv|io)", "Apache Commons Codec, CSV and IO", APACHE),
                new Library("hash4j", "hash4j, by Dynatrace LLC", APACHE),
                new Library("HdrHistogram", "HdrHistogram, by Gil Tene and others", "CC0, or BSD 2-Clause License"),
                new Library("jackson-core", "Jackson Core, by FasterXML", APACHE),
                new Library("jansi", "Jansi, by FuseSource and others", APACHE),
                new Library("jctools-core", "JCTools, by Nitsan Wakart and others", APACHE),
                new Library("jline-[a-z-]+", "JLine", "BSD 3-Clause License", resource("jline-license.txt")),
                new Library("netty-[a-z_-]+", "Netty, by the Netty Project", APACHE, NETTY_CREDITS),
                new Library("picocli", "picocli, by Remko Popma", APACHE),
                new Library("ratis-[a-z-]+", "Apache Ratis", APACHE, RATIS_CREDITS),
                new Library("re2j", "RE2/J, by the Go Authors", "BSD 3-Clause License", resource("re2j-license.txt")),
                new Library("slf4j-(api|jdk14)", "SLF4J, by QOS.ch", "MIT License"),
                new Library("zstd-jni", "zstd-jni, with Zstandard", "BSD Licenses", resource("zstd-license.txt")));
    }

    private void add(Library library) throws IOException {
        heading(library.title() + " (" + library.licence() + ")");
        List<Path> jars = jars(library.jars());
        jars.forEach(jar -> text.append("  lib/").append(jar.getFileName()).append('\n'));
        if (!library.more().isEmpty()) {
            text.append('\n').append(library.more());
        }
        for (Path jar : jars) {
            try (ZipFile zip = new ZipFile(jar.toFile())) {
                for (ZipEntry entry : Collections.list(zip.entries())) {
                    if (LEGAL_FILE.matcher(entry.getName()).matches()) {
                        text.append("\n---- " + entry.getName() + " in " + jar.getFileName() + "\n\n");
                        text.append(read(zip.getInputStream(entry)));
                    }
                }
            }
        }
    }

    /** Most jars under this licence only name it. Jackson's has the whole text. */
    private void addApacheLicence() throws IOException {
        heading(APACHE);
        try (ZipFile zip = new ZipFile(jars("jackson-core").get(0).toFile())) {
            text.append(read(zip.getInputStream(zip.getEntry("META-INF/LICENSE"))));
        }
    }

    private void heading(String title) {
        text.append("\n\n" + "=".repeat(100) + "\n" + title + "\n\n");
    }

    private List<Path> jars(String names) {
        return files.stream()
                .filter(file -> file.getFileName().toString().matches("(" + names + ")-\\d.*\\.jar"))
                .sorted()
                .toList();
    }

    private static String resource(String name) throws IOException {
        return read(Objects.requireNonNull(Notices.class.getResourceAsStream(name), name));
    }

    private static String read(InputStream in) throws IOException {
        try (in) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }
}
