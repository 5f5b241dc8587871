package dev.kermes.server.session;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.catalogue.CommandSpec;
import dev.kermes.protocol.catalogue.KeySpec;
import dev.kermes.protocol.resp.Request;
import java.util.ArrayList;
import java.util.List;

/** A request with the command that it names. */
public record Command(CommandSpec spec, Request request) {
    /** The keys among the arguments, as far as they can be told. */
    public List<Slice> keys() {
        List<Slice> keys = new ArrayList<>();
        for (KeySpec keySpec : spec.keys()) {
            keySpec.find(request, position -> keys.add(request.argument(position)));
        }
        return keys;
    }
}
