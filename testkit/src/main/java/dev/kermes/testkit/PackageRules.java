package dev.kermes.testkit;

import static org.junit.jupiter.api.Assertions.assertTrue;

import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Holds a module to what its package-info files say. The last paragraph of each begins with "May use:" and lists the
 * module's other packages that this one uses, each in a code tag, or says "nothing".
 *
 * <p>Names are relative to the module's root package, which itself goes by the last part of its name. {@code type.*}
 * stands for the subpackages of {@code type}. The root package alone may say "all".
 */
public final class PackageRules {
    private static final String PACKAGE_INFO = "package-info.java";
    private static final Pattern NAME = Pattern.compile("\\{@code ([\\w.*]+)}");
    private static final Pattern MAY_USE =
            Pattern.compile("<p>May use: (nothing|all|" + NAME + "(?:, " + NAME + ")*)\\. \\*/");
    private static final Pattern IMPORT = Pattern.compile("(?m)^import (?:static )?([a-z0-9_.]+)\\.([A-Z]\\w*)");

    private final String root;

    /** For each package, the packages that it uses, with one example of each use. */
    private final Map<String, Map<String, String>> uses = new TreeMap<>();

    private final Map<String, String> packageInfos = new HashMap<>();
    private final Map<String, String> packageOfClass = new HashMap<>();
    private final List<String> problems = new ArrayList<>();

    private PackageRules(String root) {
        this.root = root;
    }

    /**
     * Fails if a package of the module under test has no package-info, uses a package that it does not name or names
     * one that it does not use, if packages form a cycle, or if two top-level classes share a name.
     */
    public static void check(String rootPackage) {
        List<String> problems = problems(rootPackage, Path.of("src/main/java"), Path.of("target/classes"));
        assertTrue(problems.isEmpty(), () -> String.join("\n", problems));
    }

    static List<String> problems(String rootPackage, Path sources, Path classes) {
        PackageRules rules = new PackageRules(rootPackage);
        rules.readSources(sources);
        rules.readClasses(classes);
        rules.uses.values().forEach(used -> used.keySet().retainAll(rules.uses.keySet()));
        rules.uses.forEach(rules::checkPackageInfo);
        Set<String> visited = new HashSet<>();
        rules.uses.keySet().forEach(name -> rules.findCycles(name, new ArrayList<>(), visited));
        return rules.problems;
    }

    /** Imports count as uses, since the use of a constant leaves no trace in a class file. */
    private void readSources(Path sources) {
        try (Stream<Path> files = Files.walk(sources.resolve(root.replace('.', '/')))) {
            for (Path file :
                    files.filter(f -> f.toString().endsWith(".java")).sorted().toList()) {
                String name = sources.relativize(file).toString().replace('/', '.');
                String fileName = file.getFileName().toString();
                String owner = name.substring(0, name.length() - fileName.length() - 1);
                String text = Files.readString(file);
                uses.putIfAbsent(owner, new TreeMap<>());
                if (fileName.equals(PACKAGE_INFO)) {
                    packageInfos.put(owner, text.replaceAll("\\s*\\n *(\\*(?!/))? *", " "));
                    continue;
                }
                String namesake = packageOfClass.put(fileName, owner);
                if (namesake != null) {
                    problems.add(fileName + " is in both " + relative(namesake) + " and " + relative(owner));
                }
                IMPORT.matcher(text)
                        .results()
                        .forEach(used -> addUse(owner, used.group(1), fileName + " imports " + used.group(2)));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void readClasses(Path classes) {
        JavaClasses imported = ArchConfiguration.withThreadLocalScope(configuration -> {
            configuration.setResolveMissingDependenciesFromClassPath(false);
            return new ClassFileImporter().importPath(classes);
        });
        for (JavaClass user : imported) {
            for (Dependency use : user.getDirectDependenciesFromSelf()) {
                addUse(user.getPackageName(), use.getTargetClass().getPackageName(), use.getDescription());
            }
        }
    }

    private void addUse(String user, String used, String example) {
        Map<String, String> known = uses.get(user);
        if (known != null && !used.equals(user)) {
            known.putIfAbsent(used, example);
        }
    }

    private void checkPackageInfo(String owner, Map<String, String> used) {
        Matcher mayUse = MAY_USE.matcher(packageInfos.getOrDefault(owner, ""));
        if (!mayUse.find()) {
            problems.add(relative(owner) + " needs a " + PACKAGE_INFO + " that ends in \"<p>May use: ...\". It uses "
                    + used.keySet().stream().map(this::relative).toList());
            return;
        }
        if (mayUse.group(1).equals("all") && owner.equals(root)) {
            return;
        }
        if (mayUse.group(1).equals("all")) {
            problems.add(relative(owner) + " may not say \"all\", which is for the root package");
        }
        List<String> allowed =
                NAME.matcher(mayUse.group(1)).results().map(m -> m.group(1)).toList();
        used.forEach((name, example) -> {
            if (allowed.stream().noneMatch(entry -> covers(entry, name))) {
                problems.add(relative(owner) + " may not use " + relative(name) + ": " + example);
            }
        });
        for (String entry : allowed) {
            if (used.keySet().stream().noneMatch(name -> covers(entry, name))) {
                problems.add(relative(owner) + " names " + entry + " but does not use it");
            }
        }
    }

    private boolean covers(String entry, String name) {
        return entry.endsWith(".*")
                ? relative(name).startsWith(entry.substring(0, entry.length() - 1))
                : relative(name).equals(entry);
    }

    private void findCycles(String name, List<String> path, Set<String> visited) {
        int start = path.indexOf(relative(name));
        path.add(relative(name));
        if (start >= 0) {
            problems.add("cycle: " + String.join(" -> ", path.subList(start, path.size())));
        } else if (visited.add(name)) {
            uses.getOrDefault(name, Map.of()).keySet().forEach(used -> findCycles(used, path, visited));
        }
        path.remove(path.size() - 1);
    }

    private String relative(String name) {
        return name.substring((name.equals(root) ? root.lastIndexOf('.') : root.length()) + 1);
    }
}
