package dev.kermes.shell.inspect;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.Reply;
import dev.kermes.shell.client.Requests;
import dev.kermes.shell.format.RecordTable;
import dev.kermes.shell.io.OutputWriter;
import dev.kermes.shell.options.CliArguments;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** --hotkeys: the keys with the highest LFU counters. */
public final class HotKeys extends KeyAnalysis {
    private static final int KEPT = 16;

    private record Hot(Slice key, long counter) {}

    /** The hottest first. */
    private final List<Hot> hottest = new ArrayList<>();

    public HotKeys(CliArguments arguments, OutputWriter out) {
        super(arguments, out);
    }

    @Override
    void examine(List<Reply> keys, KeyScan scan) throws IOException {
        List<Reply> counters = scan.callAll(keys.stream()
                .map(key -> Requests.of("OBJECT", "FREQ", key.string()))
                .toList());
        for (int i = 0; i < keys.size(); i++) {
            Hot hot = new Hot(keys.get(i).text(), counters.get(i).integer());
            if (hot.counter()
                    > (hottest.size() < KEPT ? 0 : hottest.get(KEPT - 1).counter())) {
                progress().write("Hot key ").quoted(hot.key()).line(" found so far with counter " + hot.counter());
                hottest.removeIf(other -> other.key().equals(hot.key())); // SCAN may repeat a key.
                hottest.add(hot);
                hottest.sort(Comparator.comparingLong(Hot::counter).reversed());
                hottest.subList(Math.min(KEPT, hottest.size()), hottest.size()).clear();
            }
        }
    }

    @Override
    RecordTable findings() {
        RecordTable table = new RecordTable("key", "counter");
        hottest.forEach(hot -> table.add(hot.key(), hot.counter()));
        return table;
    }

    @Override
    void summarize(long keys) {
        for (Hot hot : hottest) {
            out.write("hot key found with counter: " + hot.counter() + "\tkeyname: ")
                    .quoted(hot.key())
                    .line("");
        }
    }
}
