package dev.kermes.raft;

import dev.kermes.testkit.PackageRules;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    @Test
    void packagesUseOnlyWhatTheyDeclare() {
        PackageRules.check("dev.kermes.raft");
    }
}
