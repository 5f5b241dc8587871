package dev.kermes.server.scripting;

import dev.kermes.protocol.Slice;
import dev.kermes.server.keyspace.CommandException;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Compiled scripts by their digests. Those of SCRIPT LOAD stay; of those that EVAL brought, the last 500 used do. */
final class ScriptCache {
    private record Cached(Slice digest, CompiledScript script, int sourceBytes) {}

    private static final int MOST_RECENT = 500;
    private static final int DIGEST_LENGTH = 40;

    long evicted;

    private final Engine engine;
    private final ScriptWatchdog watchdog;
    private final Sha1 sha1 = new Sha1();
    private final Map<Slice, Cached> loaded = new HashMap<>();
    private final Map<Slice, Cached> recent = new LinkedHashMap<>(16, 0.75f, true);
    private long recentBytes;

    /** The one that was used last, if it is known. Most requests name it again. */
    private @Nullable Cached last;

    ScriptCache(Engine engine, ScriptWatchdog watchdog) {
        this.engine = engine;
        this.watchdog = watchdog;
    }

    int size() {
        return loaded.size() + recent.size();
    }

    /** Finds a script by its digest, in either letter case. That counts as a use. */
    @Nullable
    CompiledScript find(Slice digest) {
        if (digest.length() != DIGEST_LENGTH) {
            return null;
        }
        if (last == null || !digest.equals(last.digest)) {
            Cached cached = get(digest);
            last = cached != null ? cached : get(lowerCase(digest));
        }
        return last == null ? null : last.script;
    }

    boolean contains(Slice digest) {
        return digest.length() == DIGEST_LENGTH
                && (loaded.containsKey(lowerCase(digest)) || recent.containsKey(lowerCase(digest)));
    }

    /** Finds a script by its text, or compiles it. */
    CompiledScript add(Slice text, boolean stays) {
        Slice digest = Slice.of(sha1.hex(text));
        last = null;
        Cached cached = get(digest);
        if (cached == null) {
            if (!stays) {
                evictFor(text.length());
            }
            cached = new Cached(digest, compile(digest.toString(), new ScriptSource(text)), text.length());
            recent.put(digest, cached);
            recentBytes += cached.sourceBytes;
        }
        if (stays && recent.remove(digest) != null) {
            recentBytes -= cached.sourceBytes;
            loaded.put(digest, cached);
        }
        return cached.script;
    }

    void clear() {
        loaded.clear();
        recent.clear();
        recentBytes = 0;
        last = null;
        engine.reset();
    }

    private @Nullable Cached get(Slice digest) {
        Cached cached = loaded.get(digest);
        return cached != null ? cached : recent.get(digest);
    }

    private CompiledScript compile(String digest, ScriptSource source) {
        Set<CompiledScript.Flag> flags = source.flags();
        engine.requireRoomFor(source.text().length());
        try {
            int function = engine.interpreter().compile(source.body(), "user_script");
            Bytecode code = source.body().length() > PlainScripts.LONGEST_SOURCE
                    ? null
                    : engine.interpreter().bytecode(function);
            return new CompiledScript(
                    digest, function, flags, code != null && PlainScripts.isPlain(code) ? code : null);
        } catch (ScriptError e) {
            throw new CommandException("ERR Error compiling script (new function): " + e.text());
        }
    }

    /** Large scripts go sooner, since compiled code can take several times the room of its text. */
    private void evictFor(int bytes) {
        Iterator<Cached> oldestFirst = recent.values().iterator();
        while (oldestFirst.hasNext()
                && (recent.size() >= MOST_RECENT || recentBytes + bytes > watchdog.memoryLimit() / 16)) {
            Cached oldest = oldestFirst.next();
            oldestFirst.remove();
            recentBytes -= oldest.sourceBytes;
            engine.release(oldest.script);
            evicted++;
        }
    }

    private static Slice lowerCase(Slice digest) {
        return Slice.of(digest.toString().toLowerCase(Locale.ROOT));
    }
}
