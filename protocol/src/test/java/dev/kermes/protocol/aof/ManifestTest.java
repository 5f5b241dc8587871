package dev.kermes.protocol.aof;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kermes.protocol.aof.Manifest.Part;
import dev.kermes.protocol.files.FileFault;
import dev.kermes.testkit.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ManifestTest {
    @TempDir
    Path folder;

    @Test
    void readsAndWritesWhatRedisWrites() throws IOException {
        String name = "my \"log\".aof";
        ServerProcess.redis(folder, "--appendonly", "yes", "--appendfilename", name)
                .close();
        Path file = folder.resolve("appendonlydir").resolve(name + Manifest.SUFFIX);
        Manifest manifest = Manifest.read(file);
        assertThat(manifest)
                .isEqualTo(new Manifest(Part.base(name, 1, true), List.of(), List.of())
                        .withIncrement(Part.increment(name, 1)));
        assertThat(file).hasBinaryContent(manifest.toBytes());
    }

    @Test
    void readsAFileAsAnEditorSavesIt() throws IOException {
        Manifest manifest = read("\ufeff# note\r\n\r\nfile c seq 2 type i startoffset 9\r\n"
                + "file a seq 1 type h\r\n  TYPE B FILE 'b' SEQ 2");
        assertThat(manifest.parts()).containsExactly(new Part("b", 2), new Part("c", 2));
        assertThat(manifest.history()).containsExactly(new Part("a", 1));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "file ../x seq 2 type i",
                "file /etc/x seq 2 type h",
                "file .. seq 2 type i",
                "file \"x\\x00\" seq 2 type i",
                "file x seq 1 type i",
                "file a seq 2 type i",
                "file x seq 2 type",
                "file x seq two type i",
                "file \"x seq 2 type i",
                "# \0\0"
            })
    void refusesABadLineByItsOffset(String line) {
        assertThatThrownBy(() -> read("file a seq 1 type i\n" + line + "\n"))
                .isInstanceOf(FileFault.class)
                .hasMessageContaining("manifest, offset 20: ");
    }

    @Test
    void refusesAnEmptyList() {
        assertThatThrownBy(() -> read("# nothing\n")).hasMessageContaining("lists no files");
    }

    private Manifest read(String text) throws IOException {
        return Manifest.read(Files.writeString(folder.resolve("manifest"), text));
    }
}
