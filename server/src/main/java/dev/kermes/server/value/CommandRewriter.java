package dev.kermes.server.value;

import dev.kermes.protocol.Doubles;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.BloomShape;
import dev.kermes.server.type.stream.StreamVisitor;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import dev.kermes.server.keyspace.Entry;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.type.stream.StreamRewriter;

/** Turns a key into the commands that would build it again. */
public final class CommandRewriter implements Elements {
    private static final int COMMAND_ARGUMENTS = 128;
    private static final int COMMAND_BYTES = 1 << 20;

    private final BiConsumer<String, List<Slice>> commands;
    private final List<Slice> arguments = new ArrayList<>();

    /** The arguments of an HPEXPIREAT for each field among {@link #arguments} that needs one. */
    private final List<List<Slice>> fieldDeadlines = new ArrayList<>();

    private String command = "";
    private long deadlineMs;
    private long bytes;
    private @Nullable StreamVisitor stream;

    public CommandRewriter(BiConsumer<String, List<Slice>> commands) {
        this.commands = commands;
    }

    /** Logs what a command has stored under a key, in place of the command. */
    public static void logStored(Keyspace keys, Slice key) {
        if (!keys.hasChanged()) {
            return;
        }
        keys.effects().beginTransaction();
        try {
            keys.effects().log("DEL", key);
            Entry stored = keys.find(key);
            if (stored != null) {
                CommandRewriter rebuilder = new CommandRewriter(keys.effects()::log);
                stored.value().exportAll(rebuilder.begin(stored));
                rebuilder.end();
            }
        } catch (OutOfMemoryError e) {
            keys.effects().reportGap();
        } finally {
            keys.effects().endTransaction();
        }
    }

    /** Export the entry's value to the result, then call {@link #end}. */
    public Elements begin(Entry entry) {
        command = entry.type().addCommand();
        deadlineMs = entry.deadlineMs();
        arguments.clear();
        arguments.add(entry.key());
        stream = null;
        return this;
    }

    public void end() {
        flush();
        if (deadlineMs != Entry.NO_DEADLINE) {
            commands.accept("PEXPIREAT", List.of(arguments.get(0), Slice.of(deadlineMs)));
        }
    }

    @Override
    public void element(Slice element) {
        if (element.length() > COMMAND_BYTES) {
            arguments.add(element); // It is passed on at once, and the heap may have no room for a copy.
            bytes += element.length();
        } else {
            add(element);
        }
        if (arguments.size() > COMMAND_ARGUMENTS || bytes > COMMAND_BYTES) {
            flush();
        }
    }

    @Override
    public void field(Slice field, Slice value) {
        add(field);
        element(value);
    }

    @Override
    public void expiringField(Slice field, Slice value, long deadlineMs) {
        fieldDeadlines.add(
                List.of(arguments.get(0), Slice.of(deadlineMs), Slice.of("FIELDS"), Slice.of(1), field.copy()));
        field(field, value);
    }

    @Override
    public void scored(Slice member, double score) {
        field(Slice.of(Doubles.format(score)), member);
    }

    @Override
    public StreamVisitor streamParts() {
        if (stream == null) {
            stream = new StreamRewriter(commands, arguments.get(0));
        }
        return stream;
    }

    @Override
    public void bloom(BloomShape shape) {
        commands.accept(command, List.of(arguments.get(0), Slice.of(1), shape.header()));
    }

    /** Bits that are all clear need no command. */
    @Override
    public void bloomBits(long offset, Slice bits) {
        if (!bits.equals(Slice.of(new byte[bits.length()]))) {
            commands.accept(command, List.of(arguments.get(0), Slice.of(BloomShape.cursorOf(offset, bits)), bits));
        }
    }

    private void add(Slice argument) {
        arguments.add(argument.copy());
        bytes += argument.length();
    }

    private void flush() {
        if (arguments.size() > 1) {
            commands.accept(command, arguments);
            fieldDeadlines.forEach(words -> commands.accept("HPEXPIREAT", words));
            fieldDeadlines.clear();
            arguments.subList(1, arguments.size()).clear();
            bytes = 0;
        }
    }
}
