package dev.kermes.server.value;

import dev.kermes.protocol.Doubles;
import dev.kermes.protocol.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.BiConsumer;

/** Turns a key into the commands that would build it again. */
public final class CommandRewriter implements Elements {
    private static final int COMMAND_ARGUMENTS = 128;
    private static final int COMMAND_BYTES = 1 << 20;

    private final BiConsumer<String, List<Slice>> commands;
    private final List<Slice> arguments = new ArrayList<>();

    /** The arguments of an HPEXPIREAT for each field among {@link #arguments} that needs one. */
    private final List<List<Slice>> fieldDeadlines = new ArrayList<>();

    private String command = "";
    private OptionalLong deadlineMs = OptionalLong.empty();
    private long bytes;

    public CommandRewriter(BiConsumer<String, List<Slice>> commands) {
        this.commands = commands;
    }

    /** Starts a key. Export its value to what its type's {@link ValueType#rewriter} returns, then call {@link #end}. */
    public void begin(Slice key, OptionalLong deadlineMs) {
        this.deadlineMs = deadlineMs;
        arguments.clear();
        arguments.add(key);
    }

    public Slice key() {
        return arguments.get(0);
    }

    /** Passes on one command, whose slices need last only for the call. */
    public void command(String name, List<Slice> words) {
        commands.accept(name, words);
    }

    /** What hands elements to a command that takes the key and then any number of them. */
    public Elements batched(String command) {
        this.command = command;
        return this;
    }

    public void end() {
        flush();
        deadlineMs.ifPresent(ms -> commands.accept("PEXPIREAT", List.of(key(), Slice.of(ms))));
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
