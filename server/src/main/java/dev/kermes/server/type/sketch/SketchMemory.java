package dev.kermes.server.type.sketch;

import dev.kermes.protocol.rdb.sketch.SketchShape;
import dev.kermes.server.config.Config;
import dev.kermes.server.keyspace.Edit;
import dev.kermes.server.keyspace.Event;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.memory.OutOfSpace;
import dev.kermes.server.type.common.CommandContext;

/** A short command can ask for any amount of memory, so the check before each command is not enough. */
public final class SketchMemory {
    private final Config config;

    public SketchMemory(CommandContext context) {
        config = context.config();
    }

    /**
     * Runs what allocates so many bytes, and returns whether there was room. In a log, a lack of memory must stop the
     * load, and not pass for the command's own answer.
     */
    public boolean allocates(long bytes, Runnable allocation, Keyspace keys) {
        if (keys.isReplaying()) {
            allocation.run();
            return true;
        }
        long maxmemory = config.maxmemory.get();
        if ((maxmemory > 0 && bytes > maxmemory) || !keys.memory().hasRoomFor(bytes)) {
            return false;
        }
        try {
            allocation.run();
            return true;
        } catch (OutOfSpace e) {
            return false;
        }
    }

    /** Gives a new value a shape that takes so many bytes, or refuses the command with the error. */
    public void create(Edit<? extends Sketch> edit, SketchShape shape, long bytes, String error, Keyspace keys) {
        SketchCommands.require(allocates(bytes, () -> edit.value().create(shape.header()), keys), error);
        edit.changed(Event.UNANNOUNCED);
    }
}
