package dev.kermes.server.type.bloom;

import dev.kermes.protocol.Doubles;
import dev.kermes.protocol.rdb.bloom.BloomShape;
import dev.kermes.server.command.Args;
import dev.kermes.server.keyspace.CommandException;
import java.util.stream.IntStream;

/**
 * How a command would make a Bloom filter, and where its items start. These take all that RedisBloom 2.8 takes, such as
 * shortened keywords, since its logs hold commands as they came. Some of its errors have no code.
 */
final class BloomOptions {
    boolean creates = true;
    int firstItem = 2;
    private double errorRate = 0.01;
    private long capacity = 100;
    private long expansion = 2;
    private boolean scales = true;

    static BloomOptions ofReserve(Args args) {
        if (args.count() > 7) {
            throw args.wrongCount();
        }
        BloomOptions options = new BloomOptions();
        options.errorRate = decimal(args, 2, "ERR bad error rate");
        require(options.errorRate > 0 && options.errorRate < 1, "ERR (0 < error rate range < 1) ");
        options.capacity = integer(args, 3, "ERR bad capacity");
        require(options.capacity > 0, "ERR (capacity should be larger than 0)");
        options.scales = after(args, "NONSCALING") == 0;
        int at = after(args, "EXPANSION");
        if (at > 0) {
            require(at < args.count(), "ERR no expansion");
            require(options.scales, "Nonscaling filters cannot expand");
            options.expansion = integer(args, at, "ERR bad expansion");
            require(options.expansion > 0, "ERR expansion should be greater or equal to 1");
        }
        return options;
    }

    static BloomOptions ofInsert(Args args) {
        BloomOptions options = new BloomOptions();
        int at = 2;
        while (at < args.count() && !args.keyword(at).startsWith("I")) {
            at = options.take(args, at);
        }
        options.firstItem = at + 1;
        boolean sound = options.errorRate > 0 && options.errorRate < 1 && options.capacity > 0 && options.expansion > 0;
        if (options.firstItem >= args.count()) {
            throw args.wrongCount();
        }
        require(sound, "Bad argument received");
        return options;
    }

    /** It is not sound if it is absurdly large. */
    BloomShape shape() {
        require(errorRate / 2 > 0 && expansion <= BloomShape.MAX_EXPANSION, "ERR could not create filter");
        return BloomShape.of(capacity, errorRate, expansion, scales);
    }

    /** Returns the position after the option. */
    private int take(Args args, int at) {
        String word = args.keyword(at);
        if (word.startsWith("N")) {
            boolean noCreate = word.startsWith("C", 2);
            creates &= !noCreate;
            scales &= noCreate;
            return at + 1;
        }
        require(word.startsWith("E") || word.startsWith("C"), "Unknown argument received");
        if (at + 1 == args.count()) {
            throw args.wrongCount();
        }
        if (word.startsWith("ER")) {
            errorRate = decimal(args, at + 1, "Bad error rate");
        } else if (word.startsWith("E")) {
            expansion = integer(args, at + 1, "Bad expansion");
        } else {
            capacity = integer(args, at + 1, "Bad capacity");
        }
        return at + 2;
    }

    /** The position after an option of BF.RESERVE, or 0. */
    private static int after(Args args, String keyword) {
        return IntStream.range(4, args.count())
                        .filter(i -> args.is(i, keyword))
                        .findFirst()
                        .orElse(-1)
                + 1;
    }

    static long integer(Args args, int index, String error) {
        return args.integer(index, Long.MIN_VALUE, Long.MAX_VALUE, error);
    }

    private static double decimal(Args args, int index, String error) {
        double number = Doubles.parse(args.get(index));
        require(!Double.isNaN(number), error);
        return number;
    }

    private static void require(boolean holds, String error) {
        if (!holds) {
            throw new CommandException(error);
        }
    }
}
