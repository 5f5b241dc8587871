package dev.kermes.server.type.bloom;

import static dev.kermes.server.type.sketch.SketchCommands.decimal;
import static dev.kermes.server.type.sketch.SketchCommands.integer;
import static dev.kermes.server.type.sketch.SketchCommands.require;

import dev.kermes.protocol.Doubles;
import dev.kermes.protocol.rdb.bloom.BloomShape;
import dev.kermes.server.command.Args;
import dev.kermes.server.config.Config;
import dev.kermes.server.type.sketch.SketchCommands;

/**
 * How a command would make a Bloom filter, and where its items start. These take all that RedisBloom takes, such as
 * shortened keywords, since its logs hold commands as they came. Some of its errors have no code, and some name upper
 * limits that Kermes does not impose.
 */
final class BloomOptions {
    boolean creates = true;
    int firstItem = 2;
    private double errorRate;
    private long capacity;
    private long expansion;
    private boolean scales = true;

    BloomOptions(Config config) {
        errorRate = config.bfErrorRate.get();
        capacity = config.bfInitialSize.get();
        expansion = config.bfExpansionFactor.get();
    }

    static BloomOptions ofReserve(Args args, Config config) {
        if (args.count() > 7) {
            throw args.wrongCount();
        }
        BloomOptions options = new BloomOptions(config);
        options.errorRate = decimal(args, 2, "ERR bad error rate");
        require(options.hasSoundRate(), "ERR error rate must be in the range (0.000000, 1.000000)");
        options.capacity = integer(args, 3, "ERR bad capacity");
        require(options.capacity > 0, "ERR capacity must be in the range [1, 1073741824]");
        options.scales = SketchCommands.after(args, 4, "NONSCALING") == 0;
        int at = SketchCommands.after(args, 4, "EXPANSION");
        if (at > 0) {
            require(at < args.count(), "ERR no expansion");
            options.expansion = integer(args, at, "ERR bad expansion");
            require(options.scales || options.expansion == 0, "Nonscaling filters cannot expand");
            require(options.hasSoundExpansion(), "ERR expansion must be in the range [0, 32768]");
        }
        return options;
    }

    static BloomOptions ofInsert(Args args, Config config) {
        BloomOptions options = new BloomOptions(config);
        int at = 2;
        while (at < args.count() && !args.keyword(at).startsWith("I")) {
            at = options.take(args, at);
        }
        options.firstItem = at + 1;
        if (options.firstItem >= args.count()) {
            throw args.wrongCount();
        }
        return options;
    }

    /** It is not sound if it is absurdly large. An AOF may be of a release that had no cap, and must give its filter. */
    BloomShape shape(boolean loading) {
        require(errorRate / 2 > 0, "ERR could not create filter");
        double rate = loading ? errorRate : Math.min(errorRate, Config.BF_ERROR_RATE_CAP);
        return BloomShape.of(capacity, rate, expansion, scales && expansion > 0);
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
            errorRate = Doubles.parse(args.get(at + 1));
            require(hasSoundRate(), "Bad error rate");
        } else if (word.startsWith("E")) {
            expansion = args.integer(at + 1, 0, BloomShape.MAX_EXPANSION, "Bad expansion");
        } else {
            capacity = args.integer(at + 1, 1, Long.MAX_VALUE, "Bad capacity");
        }
        return at + 2;
    }

    private boolean hasSoundRate() {
        return errorRate > 0 && errorRate < 1;
    }

    private boolean hasSoundExpansion() {
        return expansion >= 0 && expansion <= BloomShape.MAX_EXPANSION;
    }
}
