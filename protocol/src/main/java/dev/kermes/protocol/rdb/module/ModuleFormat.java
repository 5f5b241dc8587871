package dev.kermes.protocol.rdb.module;

import dev.kermes.protocol.Slice;
import java.io.IOException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * How one module's type is stored. Its reader hands a value on as chunks, each with a cursor, which only the type itself
 * needs to understand.
 *
 * @param name the nine letters that files and TYPE give the type
 * @param description what a message calls one value, with its article
 * @param loadCommand the command that takes a key, a cursor and a chunk; without one, only RESTORE carries a value
 * @param infoCommand the command that takes a key, and describes its value
 * @param assembler what writes one value from its chunks
 */
public record ModuleFormat(
        String name,
        String description,
        @Nullable String loadCommand,
        String infoCommand,
        Reader reader,
        Function<ModuleOutput, Assembler> assembler) {
    /** Takes the chunks of a value in order, from a source that cannot be trusted. */
    public interface Assembler {
        /** Returns false if the chunk cannot come next. */
        boolean add(Slice chunk);

        boolean isWhole();
    }

    public interface Reader {
        /** Reads and checks all the items of a value. Returns null if their layout is not a known one. */
        @Nullable
        Contents read(ModuleInput in, int version) throws IOException;
    }

    /** A value that has proved sound. */
    public interface Contents {
        /** How many items it holds, for a report. */
        long elements();

        void passTo(Chunks chunks) throws IOException;
    }

    /** Takes a value's chunks in order. The slice lasts only for the call. */
    public interface Chunks {
        void take(long cursor, Slice chunk) throws IOException;
    }
}
