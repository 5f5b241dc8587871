package dev.kermes.shell.benchmark;

import static dev.kermes.shell.benchmark.Workload.NUMBER;

import dev.kermes.shell.io.Failure;
import dev.kermes.shell.options.CliArguments;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.SplittableRandom;

/** The tests of redis-benchmark, with its names, keys and order. */
final class StandardTests {
    static final String NAMES = "ping_inline, ping_mbulk, set, get, incr, lpush, rpush, lpop, rpop, sadd, hset, spop,"
            + " zadd, zpopmin, lrange_100, lrange_300, lrange_500, lrange_600, mset, xadd";

    private static final int MAX_VALUE_BYTES = 512 << 20;

    private final LoadPlan plan;
    private final Set<String> chosen;
    private final String tag;
    private final String value;
    private final boolean verifies;
    private final List<Workload> workloads = new ArrayList<>();

    private StandardTests(CliArguments arguments, LoadPlan plan) {
        this.plan = plan;
        chosen = parse(arguments.text(BenchmarkOption.TESTS, NAMES));
        tag = arguments.has(BenchmarkOption.CLUSTER) ? ":" + Workload.TAG : "";
        value = letters((int) arguments.integer(BenchmarkOption.VALUE_BYTES, 3, 0, MAX_VALUE_BYTES));
        verifies = arguments.has(BenchmarkOption.VERIFY);
    }

    static List<Workload> chosenBy(CliArguments arguments, LoadPlan plan) {
        return new StandardTests(arguments, plan).build();
    }

    private List<Workload> build() {
        // A value with room for it starts with its key's number, so that GET can tell another key's from its own.
        boolean numbered = plan.range() > 0 && value.length() >= Digits.COUNT;
        String stored = numbered ? NUMBER + value.substring(Digits.COUNT) : value;
        int places = numbered ? 2 : 1;
        boolean setWritesAll = chosen.contains("set") && (plan.range() == 0 || plan.fills());
        Expectation found =
                verifies || setWritesAll ? Expectation.value(stored, numbered, !verifies) : Expectation.STRING_OR_NULL;
        String key = "key" + tag + ":" + NUMBER;
        String list = "mylist" + tag;
        String element = "element:" + NUMBER;

        if (chosen.contains("ping_inline")) {
            workloads.add(new Workload("PING_INLINE", "PING\r\n", 1, false, Expectation.status("PONG")));
        }
        add("PING_MBULK", 1, Expectation.status("PONG"), List.of("PING"));
        add("SET", places, Expectation.status("OK"), List.of("SET", key, stored));
        add(found, "GET", key);
        add(Expectation.INTEGER, "INCR", "counter" + tag + ":" + NUMBER);
        add(Expectation.LENGTH, "LPUSH", list, value);
        add(Expectation.LENGTH, "RPUSH", list, value);
        add(Expectation.STRING_OR_NULL, "LPOP", list);
        add(Expectation.STRING_OR_NULL, "RPOP", list);
        add(Expectation.ZERO_OR_ONE, "SADD", "myset" + tag, element);
        add(Expectation.ZERO_OR_ONE, "HSET", "myhash" + tag, element, value);
        add(Expectation.STRING_OR_NULL, "SPOP", "myset" + tag);
        add(Expectation.ZERO_OR_ONE, "ZADD", "myzset" + tag, plan.range() > 0 ? NUMBER : "0", element);
        add(Expectation.strings(0, 2), "ZPOPMIN", "myzset" + tag);
        if (chosen.stream().anyMatch(name -> name.startsWith("lrange"))) {
            workloads.add(Workload.of(
                    "LPUSH (needed to benchmark LRANGE)", List.of("LPUSH", list, value), 1, Expectation.LENGTH, plan));
        }
        for (int count : List.of(100, 300, 500, 600)) {
            String title = "LRANGE_" + count + " (first " + count + " elements)";
            add(title, 1, Expectation.strings(1, count), List.of("LRANGE", list, "0", Integer.toString(count - 1)));
        }
        List<String> mset = new ArrayList<>(List.of("MSET"));
        Collections.nCopies(10, List.of(key, stored)).forEach(mset::addAll);
        add("MSET (10 keys)", places, Expectation.status("OK"), mset);
        add(Expectation.STRING, "XADD", "mystream" + tag, "*", "myfield", value);
        return workloads;
    }

    private void add(Expectation expected, String... words) {
        add(words[0], 1, expected, List.of(words));
    }

    private void add(String title, int placesPerNumber, Expectation expected, List<String> words) {
        if (chosen.contains(title.split(" ", 2)[0].toLowerCase(Locale.ROOT))) {
            workloads.add(Workload.of(title, words, placesPerNumber, expected, plan));
        }
    }

    /** "ping" and "lrange" each stand for a family. */
    private static Set<String> parse(String list) {
        List<String> known = List.of(NAMES.split(", "));
        Set<String> chosen = new HashSet<>();
        for (String word : list.replaceAll("^[,\\s]+|[,\\s]+$", "").split("[,\\s]+", -1)) {
            String name = word.toLowerCase(Locale.ROOT);
            List<String> meant = known.stream()
                    .filter(test -> test.equals(name) || test.startsWith(name + "_"))
                    .toList();
            if (meant.isEmpty()) {
                throw new Failure("-t has the unknown test '" + word + "'. The tests are " + NAMES + ".");
            }
            chosen.addAll(meant);
        }
        return chosen;
    }

    /** The same in every run, and hard to compress. */
    private static String letters(int count) {
        SplittableRandom random = new SplittableRandom(0);
        StringBuilder letters = new StringBuilder(count);
        while (letters.length() < count) {
            letters.append((char) random.nextInt('A', 'Z' + 1));
        }
        return letters.toString();
    }
}
