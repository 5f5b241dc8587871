package dev.kermes.spring;

import dev.kermes.testkit.PackageRules;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    @Test
    void packagesUseOnlyWhatTheyDeclare() {
        PackageRules.check("dev.kermes.spring");
    }
}
