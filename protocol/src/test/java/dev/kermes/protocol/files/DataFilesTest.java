package dev.kermes.protocol.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kermes.protocol.Slice;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DataFilesTest {
    @TempDir
    Path folder;

    @Test
    void aTailIsKeptInAPrivateBackupThatOverwritesNoOther() throws IOException {
        Path file = folder.resolve("log");
        Path first = DataFiles.setTailAside(Files.writeString(file, "goodfirst"), 4);
        Path second = DataFiles.setTailAside(Files.writeString(file, "goodsecond"), 4);
        assertThat(file).hasContent("good");
        assertThat(first).hasFileName("log.4.bak").hasContent("first");
        assertThat(second).hasFileName("log.4-2.bak").hasContent("second");
        assertThat(Files.getPosixFilePermissions(first)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }

    @Test
    void anAtomicFileAppearsOnlyWhenCommitted() throws IOException {
        Path target = folder.resolve("target");
        try (AtomicFile abandoned = new AtomicFile(target)) {
            abandoned.write(Slice.of("half"));
        }
        assertThat(folder).isEmptyDirectory();
        AtomicFile.replace(target, Slice.of("old").toBytes());
        AtomicFile.replace(target, Slice.of("new").toBytes());
        try (AtomicFile late = new AtomicFile(target)) {
            assertThatThrownBy(late::commitAsNew).isInstanceOf(FileAlreadyExistsException.class);
            AtomicFile.deleteLeftovers(folder, "target");
            assertThat(folder).isDirectoryNotContaining(file -> !file.equals(target));
        }
        assertThat(target).hasContent("new");
    }

    @Test
    void aLockHasOneHolderUnderAnyName() throws IOException {
        Path alias = Files.createSymbolicLink(folder.resolve("alias"), folder);
        assertThat(DataLock.onFolderIfServed(folder)).isNull();
        DataLock onFolder = DataLock.onFolder(folder);
        DataLock onFile = DataLock.onFile(folder.resolve("dump.rdb"));
        assertThatThrownBy(() -> DataLock.onFolderIfServed(alias)).isInstanceOf(DataLock.HeldException.class);
        assertThatThrownBy(() -> DataLock.onFile(alias.resolve("dump.rdb"))).hasMessageContaining("In use");
        onFolder.close();
        onFile.close();
        DataLock.onFolder(alias).close();
    }
}
