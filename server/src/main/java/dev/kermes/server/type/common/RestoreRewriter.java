package dev.kermes.server.type.common;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.Dump;
import dev.kermes.protocol.rdb.RdbEncoding;
import dev.kermes.protocol.rdb.RdbWriter;
import dev.kermes.protocol.rdb.module.ModuleFormat;
import dev.kermes.protocol.resp.ByteQueue;
import dev.kermes.server.value.CommandRewriter;
import dev.kermes.server.value.Elements;
import java.util.List;

/** Turns a module's value that no command of its own can load into one RESTORE, whose payload must fit the heap. */
public final class RestoreRewriter implements Elements {
    private final CommandRewriter out;
    private final ByteQueue payload = new ByteQueue();
    private final ModuleFormat.Assembler assembler;

    public RestoreRewriter(ModuleFormat format, CommandRewriter out) {
        this.out = out;
        RdbWriter writer = new RdbWriter(payload);
        writer.encoding(RdbEncoding.MODULE);
        assembler = format.assembler().apply(writer);
    }

    @Override
    public void moduleChunk(long cursor, Slice chunk) {
        if (!assembler.add(chunk)) {
            throw new IllegalStateException("A value exported a chunk that its format refuses");
        }
        if (assembler.isWhole()) {
            out.command("RESTORE", List.of(out.key(), Slice.of(0), Dump.finish(payload)));
        }
    }
}
