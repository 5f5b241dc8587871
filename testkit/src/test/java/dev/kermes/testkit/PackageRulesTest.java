package dev.kermes.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PackageRulesTest {
    @TempDir
    Path folder;

    @Test
    void acceptsPackagesThatSayWhatTheyUse() throws IOException {
        add("app", "all", "Main", "app.net.Loop");
        add("app.net", "{@code type.*}, {@code\n * memory}", "Loop", "app.type.hash.Hash", "app.memory.Page");
        add("app.type.hash", "{@code memory}", "Hash", "app.memory.Page", "java.util.List");
        add("app.memory", "nothing", "Page");
        assertThat(problems()).isEmpty();
    }

    @Test
    void namesEachBrokenRule() throws IOException {
        add("app", "nothing", "Page");
        add("app.a", "{@code b}, {@code c.*}", "A", "app.b.B", "app.c.C");
        add("app.b", "{@code a}, {@code app}", "B", "app.a.A", "app.Page");
        add("app.c", "all", "C");
        add("app.d", "nothing", "Page", "app.c.C");
        Files.delete(folder.resolve("app/d/package-info.java"));
        assertThat(problems())
                .containsExactly(
                        "Page.java is in both app and d",
                        "a may not use c: A.java imports C",
                        "a names c.* but does not use it",
                        "c may not say \"all\", which is for the root package",
                        "d needs a package-info.java that ends in \"<p>May use: ...\". It uses [c]",
                        "cycle: a -> b -> a");
    }

    @Test
    void seesAUseWithoutAnImport() throws IOException {
        add("app.a", "nothing", "A");
        Path b = add("app.b", "nothing", "B");
        Path a = Files.writeString(folder.resolve("app/a/A.java"), "package app.a; class A { app.b.B b; }");
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-proc:none", "--release", "17", a.toString(), b.toString()))
                .isZero();
        assertThat(problems()).singleElement().asString().startsWith("a may not use b: Field <app.a.A.b>");
    }

    private Path add(String name, String mayUse, String className, String... imports) throws IOException {
        Path directory = Files.createDirectories(folder.resolve(name.replace('.', '/')));
        String header = "package " + name + ";\n";
        Files.writeString(
                directory.resolve("package-info.java"),
                "/**\n * Things.\n *\n * <p>May use: " + mayUse + ".\n */\n" + header);
        StringBuilder source = new StringBuilder(header);
        for (String imported : imports) {
            source.append("import ").append(imported).append(";\n");
        }
        return Files.writeString(directory.resolve(className + ".java"), source + "public class " + className + " {}");
    }

    private List<String> problems() {
        return PackageRules.problems("app", folder, folder);
    }
}
