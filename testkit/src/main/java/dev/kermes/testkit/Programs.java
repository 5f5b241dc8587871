package dev.kermes.testkit;

import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** Finds the outside programs that tests run. */
public final class Programs {
    private Programs() {}

    /** Returns the name if it is on PATH. If not, the test is skipped, or fails under {@code -Dprograms.required}. */
    public static String require(String name) {
        boolean found = Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getenv().getOrDefault("PATH", ""))
                .anyMatch(folder -> Files.isExecutable(Path.of(folder, name)));
        require(name, found);
        return name;
    }

    /** The same for what is not found on PATH, such as a library. */
    public static void require(String name, boolean found) {
        String complaint = name + " is not installed";
        if (Boolean.getBoolean("programs.required")) {
            assertTrue(found, complaint);
        }
        assumeTrue(found, complaint);
    }
}
