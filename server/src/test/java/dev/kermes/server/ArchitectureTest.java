package dev.kermes.server;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.kermes.testkit.PackageRules;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final String ROOT = "dev.kermes.server";
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages(ROOT);

    @Test
    void packagesPointOneWay() {
        List<String> layers = List.of("memory", "value", "structure", "keyspace", "dispatch", "type", "generic", "net");
        for (int i = 0; i < layers.size(); i++) {
            for (String above : layers.subList(i + 1, layers.size())) {
                forbid(layers.get(i), ROOT + "." + above + "..");
            }
            forbid(layers.get(i), ROOT + ".persistence..");
            forbid(layers.get(i), ROOT);
        }
        forbid("persistence", ROOT + ".net..");
        forbid("persistence", ROOT + ".type..");
    }

    @Test
    void eachPackageUsesWhatItsPackageInfoSaysAndNoneInACycle() {
        PackageRules.check(ROOT);
    }

    @Test
    void aJvmCanHoldManyServers() {
        fields().that().areStatic().should().beFinal().check(CLASSES);
    }

    @Test
    void nothingUsesUnsafe() {
        noClasses().should().dependOnClassesThat().resideInAPackage("sun.misc").check(CLASSES);
    }

    private static void forbid(String layer, String target) {
        noClasses()
                .that()
                .resideInAPackage(ROOT + "." + layer + "..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage(target)
                .check(CLASSES);
    }
}
