package dev.kermes.server.type.sketch;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.RdbEncoding;
import dev.kermes.protocol.rdb.module.ModuleFormat;
import dev.kermes.protocol.rdb.sketch.SketchShape;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.type.common.DataType;
import dev.kermes.server.type.common.RestoreRewriter;
import dev.kermes.server.value.Cell;
import dev.kermes.server.value.CommandRewriter;
import dev.kermes.server.value.ElementEncoder;
import dev.kermes.server.value.Elements;
import dev.kermes.server.value.Encoding;
import dev.kermes.server.value.Encoding.Trait;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** A probabilistic type, stored as RedisBloom's module data. */
public abstract class SketchType<T extends Sketch> extends DataType<T> {
    /** Up to this size, a RESTORE is sure to fit the heap. */
    private static final long RESTORE_BYTES = 4 << 20;

    private final ModuleFormat format;

    /** A type that no command can load needs two codes. The second marks the values that are too large for a RESTORE. */
    protected SketchType(ModuleFormat format, int... codes) {
        super(
                format.name(),
                RdbEncoding.MODULE,
                Arrays.stream(codes)
                        .mapToObj(code -> new Encoding(code, "raw", Trait.LARGE))
                        .toArray(Encoding[]::new));
        this.format = format;
    }

    /** Gives a value of a type with two codes the one that suits its size. */
    public final void classify(Cell cell, long bytes) {
        cell.setEncoding(encodings().get(bytes > RESTORE_BYTES ? 1 : 0));
    }

    @Override
    public final boolean fitsCommands(ToLongFunction<Encoding> keysIn) {
        return format.loadCommand() != null || keysIn.applyAsLong(encodings().get(1)) == 0;
    }

    @Override
    public final Elements encoder(Cell cell, ElementEncoder out) {
        ModuleFormat.Assembler assembler = format.assembler().apply(out.writer());
        return new Elements() {
            @Override
            public void moduleChunk(long cursor, Slice chunk) {
                if (!assembler.add(chunk)) {
                    throw new IllegalStateException("A value exported a chunk that its format refuses");
                }
            }
        };
    }

    /** A chunk of zeros needs no command. */
    @Override
    public final Elements rewriter(CommandRewriter out) {
        String command = format.loadCommand();
        if (command == null) {
            return new RestoreRewriter(format, out);
        }
        return new Elements() {
            @Override
            public void moduleChunk(long cursor, Slice chunk) {
                if (!chunk.equals(Slice.of(new byte[chunk.length()]))) {
                    out.command(command, List.of(out.key(), Slice.of(cursor), chunk));
                }
            }
        };
    }

    /**
     * Logs the empty filter that a command has made. Its own words would not do, as defaults and limits can differ.
     */
    public final void logCreation(SketchShape shape, Slice key, Keyspace keys) {
        keys.effects()
                .log(
                        Objects.requireNonNull(format.loadCommand()),
                        key,
                        Slice.of(SketchShape.HEADER_CURSOR),
                        shape.header());
    }

    /** Logs a command that adds items, whose words start with the key, after the filter that was made for it, if any. */
    public final void logInsertion(@Nullable SketchShape created, String command, List<Slice> words, Keyspace keys) {
        keys.effects().together(created != null, () -> {
            if (created != null) {
                logCreation(created, words.get(0), keys);
            }
            keys.effects().log(command, words);
        });
    }
}
