package dev.kermes.shell.pipe;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.catalogue.Catalogue;
import dev.kermes.protocol.catalogue.CommandSpec;
import dev.kermes.protocol.catalogue.KeySpec;
import dev.kermes.protocol.resp.Reply;
import dev.kermes.protocol.resp.Request;
import dev.kermes.shell.client.Requests;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds the keys of commands: by the catalogue, or for one that it lacks, such as a module's, by asking a node. */
final class KeyFinder {
    private static final int MAX_LEARNT = 1000;

    private final Catalogue catalogue = Catalogue.standard();
    private final Function<Request, Reply> node;
    private final Map<String, List<KeySpec>> learnt = new HashMap<>();
    private final Slice view = new Slice();

    KeyFinder(Function<Request, Reply> node) {
        this.node = node;
    }

    /** Views of the command's bytes, or null if it is not known where its keys are. */
    @Nullable
    List<Slice> keys(Request command) {
        CommandSpec known = catalogue.find(command, view);
        if (known != null && !known.accepts(command.count())) {
            return List.of(); // Any node refuses it.
        }
        List<KeySpec> specs = known != null ? known.keys() : learn(Requests.word(command, 0));
        if (known == null && specs.isEmpty()) {
            return null;
        }
        List<Slice> keys = new ArrayList<>(1);
        for (KeySpec spec : specs) {
            spec.find(command, position -> keys.add(command.argument(position)));
        }
        return keys;
    }

    private List<KeySpec> learn(String name) {
        if (learnt.size() == MAX_LEARNT) {
            learnt.clear();
        }
        return learnt.computeIfAbsent(name, unused -> {
            Reply info = node.apply(Requests.of("COMMAND", "INFO", name)).item(0);
            int first = (int) info.item(3).integer();
            int last = (int) info.item(4).integer();
            int step = (int) info.item(5).integer();
            return info.items().size() > 5 && first > 0 && step > 0
                    ? List.of(new KeySpec(KeySpec.Form.RANGE, first, last, step, List.of(), List.of()))
                    : List.of();
        });
    }
}
