package dev.kermes.server.acl;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kermes.protocol.Slice;
import dev.kermes.server.config.BadSetting;
import dev.kermes.server.config.Config;
import dev.kermes.server.config.ConfigFiles;
import dev.kermes.server.config.Repeated;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Where users are written down: in the ACL file, or else in the config's {@code user} lines. */
final class Definitions {
    /** The ACL file has no quoting. */
    private static final Pattern WORD = Pattern.compile("\\S+");

    private static final int MOST_FAULTS = 20;

    private final Config config;

    Definitions(Config config) {
        this.config = config;
    }

    boolean areInFile() {
        return config.locate(config.aclfile) != null;
    }

    /** Whether a new user or selector may use every channel. */
    boolean startWithAllChannels() {
        return config.aclPubsubDefault.get().equals("allchannels");
    }

    /** Throws {@link BadSetting} with the place and the cause. */
    Map<String, Rights> readAtStart() {
        Map<String, Rights> users = new HashMap<>();
        for (Repeated.Line line : config.user.lines()) {
            if (areInFile()) {
                throw line.refusal("users are defined either here or in the aclfile, and an aclfile is set");
            }
            try {
                define(line.words(), users);
            } catch (BadRule e) {
                throw line.refusal("Error in user declaration: " + unicode(e.discreetReason()));
            }
        }
        return areInFile() ? readFile() : users;
    }

    /** Throws {@link BadSetting} with the lines that are at fault. */
    Map<String, Rights> readFile() {
        Map<String, Rights> users = new HashMap<>();
        List<String> faults = new ArrayList<>();
        String text = ConfigFiles.read(file()).replaceFirst("^" + ConfigFiles.BYTE_ORDER_MARK, "");
        List<String> lines = text.lines().toList();
        for (int i = 0; i < lines.size() && faults.size() < MOST_FAULTS; i++) {
            try {
                readLine(
                        WORD.matcher(lines.get(i))
                                .results()
                                .map(MatchResult::group)
                                .toList(),
                        users);
            } catch (BadRule e) {
                faults.add(file() + ":" + (i + 1) + ": " + unicode(e.discreetReason()) + ".");
            }
        }
        if (!faults.isEmpty()) {
            throw new BadSetting(String.join(" ", faults));
        }
        return users;
    }

    void writeFile(Collection<Account> accounts) throws IOException {
        ConfigFiles.replace(
                file(), accounts.stream().map(account -> account.line() + "\n").collect(Collectors.joining()));
    }

    static void checkName(String name) {
        if (!RuleText.isOneWord(name)) {
            throw new BadRule("Usernames can't contain spaces or null characters");
        }
        if (name.isEmpty()) {
            throw new BadRule("Usernames can't be empty");
        }
    }

    private void readLine(List<String> words, Map<String, Rights> users) {
        if (words.isEmpty() || words.get(0).startsWith("#")) {
            return;
        }
        if (words.size() < 2 || !words.get(0).equalsIgnoreCase("user")) {
            throw new BadRule("should start with user keyword followed by the username");
        }
        define(words.subList(1, words.size()), users);
    }

    private void define(List<String> words, Map<String, Rights> users) {
        String name = words.get(0);
        checkName(name);
        Rights rights = Rights.blank(startWithAllChannels());
        if (users.put(name, rights) != null) {
            throw new BadRule("Duplicate user '" + name + "' found. A user can only be defined once");
        }
        for (String rule : Rights.rulesOf(words.subList(1, words.size()))) {
            rights.apply(rule, startWithAllChannels());
        }
    }

    private Path file() {
        return Objects.requireNonNull(config.locate(config.aclfile));
    }

    private static String unicode(String bytes) {
        return new String(Slice.of(bytes).toBytes(), UTF_8);
    }
}
