package dev.kermes.server.sentinel;

import dev.kermes.server.config.BadSetting;
import dev.kermes.server.config.Repeated;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A sentinel's state as the {@code sentinel} lines of its config file, in Redis's form. */
final class StateFile {
    private static final int MAX_VALUE_BYTES = 4096;

    /** Leaves room for every epoch that can follow. */
    static final long MAX_EPOCH = Long.MAX_VALUE / 2;

    private final Sentinel sentinel;
    private final Predicate<String> isProgram;

    /** The file that each group was defined in. */
    private final Map<String, String> sources = new HashMap<>();

    private StateFile(Sentinel sentinel, Predicate<String> isProgram) {
        this.sentinel = sentinel;
        this.isProgram = isProgram;
    }

    /** Whether a value is short enough to be written at every save. */
    static boolean fits(String value) {
        return value.length() <= MAX_VALUE_BYTES;
    }

    /** Fills a new sentinel. The lines may come in any order. Throws {@link BadSetting} with the place and the cause. */
    static void read(Sentinel sentinel, List<Repeated.Line> lines, Predicate<String> isProgram) {
        StateFile file = new StateFile(sentinel, isProgram);
        for (Repeated.Line line :
                lines.stream().sorted(Comparator.comparing(StateFile::turn)).toList()) {
            try {
                file.apply(line);
            } catch (BadSetting e) {
                throw line.refusal(e.reason());
            }
        }
    }

    /** Each line as its words after {@code sentinel}. */
    static List<List<String>> write(Sentinel sentinel) {
        List<List<String>> lines = new ArrayList<>();
        lines.add(List.of("myid", sentinel.id));
        for (GlobalOption option : GlobalOption.values()) {
            String value = option.get(sentinel);
            if (!value.isEmpty() && (option != GlobalOption.ANNOUNCE_PORT || sentinel.announcePort != 0)) {
                lines.add(List.of(option.label(), value));
            }
        }
        sentinel.groups.values().forEach(group -> write(group, lines));
        lines.add(List.of("current-epoch", "" + sentinel.epoch));
        return lines;
    }

    private static void write(Group group, List<List<String>> lines) {
        HostResolver names = group.sentinel.names;
        String name = group.name;
        InstanceAddress primary = group.announced().address;
        lines.add(List.of("monitor", name, names.savedHost(primary), "" + primary.port(), "" + group.quorum));
        for (GroupOption option : GroupOption.values()) {
            for (List<String> values : option.lines(group)) {
                lines.add(Stream.concat(Stream.of(option.label(), name), values.stream())
                        .toList());
            }
        }
        lines.add(List.of("config-epoch", name, "" + group.configEpoch));
        lines.add(List.of("leader-epoch", name, "" + group.election.vote.epoch()));
        for (InstanceAddress replica : group.serversBeside(primary)) {
            lines.add(List.of("known-replica", name, names.savedHost(replica), "" + replica.port()));
        }
        for (PeerSentinel peer : group.peers) {
            lines.add(List.of(
                    "known-sentinel", name, names.savedHost(peer.address), "" + peer.address.port(), peer.runId));
        }
    }

    /** Settings come first, then groups, then what belongs to those. A group in a file outranks one in an option. */
    private static int turn(Repeated.Line line) {
        String word = line.words().get(0);
        if (word.equalsIgnoreCase("monitor")) {
            return line.file().isEmpty() ? 1 : 2;
        }
        return GlobalOption.named(word) != null || word.equalsIgnoreCase("myid") ? 0 : 3;
    }

    private void apply(Repeated.Line line) {
        List<String> words = line.words();
        GlobalOption global = GlobalOption.named(words.get(0));
        GroupOption option = GroupOption.named(words.get(0));
        if (global != null && words.size() == 2) {
            check(global.accepts(words.get(1)), "Invalid value for " + global.label());
            global.set(sentinel, words.get(1));
        } else if (option != null && option != GroupOption.QUORUM && words.size() == 2 + option.valueCount()) {
            List<String> values = words.subList(2, words.size());
            check(values.stream().allMatch(option::accepts), "Invalid value for " + option.label());
            check(!option.isScript() || isProgram.test(values.get(0)), option.scriptComplaint());
            option.set(group(words), values);
        } else {
            applyState(words, line.file());
        }
    }

    private void applyState(List<String> words, String source) {
        switch (words.get(0).toLowerCase(Locale.ROOT) + "/" + (words.size() - 1)) {
            case "monitor/4" -> monitor(words, source);
            case "myid/1" -> sentinel.id = id(words.get(1));
            case "current-epoch/1" -> epoch(words.get(1));
            case "config-epoch/2" -> group(words).configEpoch = epoch(words.get(2));
            case "leader-epoch/2" -> group(words).election.vote = new Vote(Vote.NOBODY, epoch(words.get(2)));
            case "known-replica/3", "known-slave/3" -> group(words).addReplica(address(words));
            case "known-sentinel/3" -> {} // Old versions wrote no id. Its next hello brings one.
            case "known-sentinel/4" -> {
                Group group = group(words);
                String id = id(words.get(4));
                if (!id.equals(sentinel.id)) {
                    List.copyOf(group.peers).stream()
                            .filter(peer -> peer.runId.equals(id))
                            .forEach(group::remove);
                    group.addPeer(id, address(words));
                }
            }
            default -> throw new BadSetting("Unrecognized sentinel configuration statement.");
        }
    }

    private void monitor(List<String> words, String source) {
        String name = words.get(1);
        check(Group.isName(name), Group.NAME_RULE);
        check(!source.equals(sources.put(name, source)), "Duplicate master name.");
        check(GroupOption.QUORUM.accepts(words.get(4)), "Quorum must be 1 or greater.");
        InstanceAddress address = address(words);
        check(address.port() != 0, "Invalid port number.");
        sentinel.groups.put(name, new Group(sentinel, name, address, (int) Numbers.parse(words.get(4))));
    }

    private Group group(List<String> words) {
        Group group = sentinel.groups.get(words.get(1));
        if (group == null) {
            throw new BadSetting("No such master with specified name.");
        }
        return group;
    }

    private InstanceAddress address(List<String> words) {
        InstanceAddress address = InstanceAddress.parse(words.get(2), words.get(3));
        if (address == null) {
            throw new BadSetting(InstanceAddress.isHost(words.get(2)) ? "Invalid port number." : "Invalid host.");
        }
        check(
                !address.isName() || sentinel.names.resolves,
                "Can't resolve instance hostname. A name needs 'sentinel resolve-hostnames yes'");
        return address;
    }

    /** Every epoch in the file counts as heard of. */
    private long epoch(String text) {
        long epoch = Numbers.parse(text);
        check(epoch >= 0 && epoch <= MAX_EPOCH, "Invalid epoch.");
        sentinel.epoch = Math.max(sentinel.epoch, epoch);
        return epoch;
    }

    private static String id(String text) {
        check(Hello.isId(text), "Malformed Sentinel id.");
        return text;
    }

    private static void check(boolean holds, String complaint) {
        if (!holds) {
            throw new BadSetting(complaint);
        }
    }
}
