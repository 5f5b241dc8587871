package dev.kermes.server.type.timeseries;

import dev.kermes.protocol.Doubles;
import dev.kermes.protocol.Slice;
import dev.kermes.server.command.Args;
import dev.kermes.server.keyspace.CommandException;

/**
 * The words of a command from {@code first} up to, but without, {@code end}. As in Redis, an option may stand anywhere
 * among them, even after the labels, where clients do put some; its first mention counts, and other words are ignored.
 */
record Options(Args args, int first, int end) {
    static final int ABSENT = -1;

    Options(Args args, int first) {
        this(args, first, args.count());
    }

    int find(String keyword) {
        for (int i = first; i < end; i++) {
            if (args.is(i, keyword)) {
                return i;
            }
        }
        return ABSENT;
    }

    boolean has(String keyword) {
        return find(keyword) != ABSENT;
    }

    /** Refuses a word that is missing with the given error, as do the methods below one that is no such number. */
    Slice word(int index, String error) {
        if (index >= end) {
            throw new CommandException(error);
        }
        return args.get(index);
    }

    long integer(int index, String error) {
        word(index, error);
        return args.integer(index, Long.MIN_VALUE, Long.MAX_VALUE, error);
    }

    long timestamp(int index, String error) {
        word(index, error);
        return args.integer(index, 0, Long.MAX_VALUE, error);
    }

    double decimal(int index, String error) {
        double number = Doubles.parse(word(index, error));
        if (Double.isNaN(number)) {
            throw new CommandException(error);
        }
        return number;
    }

    /** The upper-case word after an option, whose lack is a wrong number of arguments. */
    String choiceAfter(int option) {
        if (option + 1 >= end) {
            throw args.wrongCount();
        }
        return args.keyword(option + 1);
    }
}
