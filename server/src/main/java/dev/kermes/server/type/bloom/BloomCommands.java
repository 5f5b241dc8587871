package dev.kermes.server.type.bloom;

import static dev.kermes.server.type.bloom.BloomType.BLOOM_FILTER;
import static dev.kermes.server.type.sketch.SketchCommands.existing;
import static dev.kermes.server.type.sketch.SketchCommands.integer;
import static dev.kermes.server.type.sketch.SketchCommands.require;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.bloom.BloomShape;
import dev.kermes.protocol.rdb.bloom.BloomShape.Layer;
import dev.kermes.protocol.rdb.sketch.SketchShape;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.command.Args;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.config.Config;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Edit;
import dev.kermes.server.keyspace.Event;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.type.bloom.BloomFilter.Outcome;
import dev.kermes.server.type.common.CommandContext;
import dev.kermes.server.type.sketch.SketchCommands;
import dev.kermes.server.type.sketch.SketchMemory;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Commands on Bloom filters. */
final class BloomCommands {
    private static final String NOT_FOUND = "ERR not found";
    private static final String BAD_DATA = "ERR received bad data";
    private static final String NO_MEMORY = "ERR Insufficient memory to create filter";

    /** What BF.INFO counts besides the bits, for the filter and for each layer. */
    private static final int FILTER_BYTES = 32;

    private static final int LAYER_BYTES = 64;

    /** A line of BF.INFO. A negative value is shown as null. */
    private record Fact(String keyword, String title, long value) {}

    private final Config config;
    private final SketchMemory memory;

    BloomCommands(CommandContext context) {
        config = context.config();
        memory = new SketchMemory(context);
    }

    void register(Handlers handlers) {
        handlers.add("BF.RESERVE", this::reserve);
        handlers.add("BF.ADD", (args, keys, reply) -> insert(new BloomOptions(config), false, args, keys, reply));
        handlers.add("BF.MADD", (args, keys, reply) -> insert(new BloomOptions(config), true, args, keys, reply));
        handlers.add(
                "BF.INSERT",
                (args, keys, reply) -> insert(BloomOptions.ofInsert(args, config), true, args, keys, reply));
        handlers.add("BF.EXISTS", BloomCommands::exists);
        handlers.add("BF.MEXISTS", (args, keys, reply) -> {
            reply.array(args.count() - 2);
            exists(args, keys, reply);
        });
        handlers.add("BF.CARD", (args, keys, reply) -> {
            BloomFilter filter = keys.read(args.get(1), BLOOM_FILTER);
            reply.integer(filter == null ? 0 : filter.shape().items());
        });
        handlers.add("BF.INFO", BloomCommands::info);
        handlers.add("BF.DEBUG", BloomCommands::debug);
        handlers.add("BF.SCANDUMP", BloomCommands::scandump);
        handlers.add("BF.LOADCHUNK", this::loadchunk);
    }

    private void reserve(Args args, Keyspace keys, RespWriter reply) {
        BloomOptions options = BloomOptions.ofReserve(args, config);
        try (Edit<BloomFilter> edit = keys.editOrCreate(args.get(1), BLOOM_FILTER)) {
            require(edit.isNew(), "ERR item exists");
            BLOOM_FILTER.logCreation(create(edit, options, keys), args.get(1), keys);
        }
        reply.ok();
    }

    private void insert(BloomOptions options, boolean many, Args args, Keyspace keys, RespWriter reply) {
        try (Edit<BloomFilter> edit = keys.editOrCreate(args.get(1), BLOOM_FILTER)) {
            require(options.creates || !edit.isNew(), NOT_FOUND);
            BloomShape created = edit.isNew() ? create(edit, options, keys) : null;
            RespWriter.OpenAggregate replies = many ? reply.open() : null;
            int count = addItems(edit, options.firstItem, created, args, keys, reply);
            if (replies != null) {
                replies.endArray(count);
            }
        }
    }

    /** Returns the number of replies. Those end at the first item that a filter which does not scale cannot take. */
    private int addItems(
            Edit<BloomFilter> edit,
            int first,
            @Nullable BloomShape created,
            Args args,
            Keyspace keys,
            RespWriter reply) {
        BloomFilter filter = edit.value();
        boolean changed = false;
        int stuckAt = args.count();
        int end = args.count();
        for (int i = first; i < end; i++) {
            Outcome outcome = filter.add(args.get(i));
            if (outcome == Outcome.FULL && i < stuckAt) {
                BloomShape shape = filter.shape();
                if (!shape.scales()) {
                    refuseItem("ERR non scaling filter is full", args, reply);
                    end = i + 1;
                    break;
                }
                Layer next = shape.nextLayer();
                if (next == null || !memory.allocates(next.bytes(), () -> filter.addLayer(next), keys)) {
                    stuckAt = i;
                }
                outcome = filter.add(args.get(i));
            }
            changed |= outcome == Outcome.ADDED;
            if (changed) {
                edit.changed(Event.UNANNOUNCED);
            }
            if (outcome == Outcome.FULL) {
                refuseItem("ERR problem inserting into filter", args, reply);
            } else {
                reply.bool(outcome == Outcome.ADDED);
            }
        }
        if (changed && (created != null || stuckAt < args.count())) {
            // A replay might have the memory that was lacking, and would then add more.
            BLOOM_FILTER.logInsertion(created, args.spec().name(), args.range(1, stuckAt), keys);
        }
        return end - first;
    }

    private static void refuseItem(String error, Args args, RespWriter reply) {
        require(!args.spec().name().equals("BF.ADD"), error);
        reply.error(error);
    }

    private static void exists(Args args, Keyspace keys, RespWriter reply) {
        BloomFilter filter = SketchCommands.ifOfType(keys.read(args.get(1)), BLOOM_FILTER);
        for (int i = 2; i < args.count(); i++) {
            reply.bool(filter != null && filter.contains(args.get(i)));
        }
    }

    private static void info(Args args, Keyspace keys, RespWriter reply) {
        if (args.count() > 3) {
            throw args.wrongCount();
        }
        BloomShape shape = existing(args.get(1), BLOOM_FILTER, NOT_FOUND, keys).shape();
        long layers = shape.layers().size();
        List<Fact> facts = List.of(
                new Fact("CAPACITY", "Capacity", shape.capacity()),
                new Fact("SIZE", "Size", FILTER_BYTES + layers * LAYER_BYTES + shape.bytes()),
                new Fact("FILTERS", "Number of filters", layers),
                new Fact("ITEMS", "Number of items inserted", shape.items()),
                new Fact("EXPANSION", "Expansion rate", shape.scales() ? shape.expansion() : -1));
        boolean all = args.count() == 2;
        List<Fact> shown =
                facts.stream().filter(fact -> all || args.is(2, fact.keyword)).toList();
        if (shown.isEmpty()) {
            throw new CommandException("Invalid information value");
        }
        boolean titled = all || reply.isResp3();
        if (titled) {
            reply.map(shown.size());
        } else {
            reply.array(1);
        }
        for (Fact fact : shown) {
            if (titled) {
                reply.status(fact.title);
            }
            if (fact.value < 0) {
                reply.nullBulk();
            } else {
                reply.integer(fact.value);
            }
        }
    }

    private static void debug(Args args, Keyspace keys, RespWriter reply) {
        BloomShape shape = existing(args.get(1), BLOOM_FILTER, NOT_FOUND, keys).shape();
        reply.array(1 + shape.parts());
        reply.bulk("size:" + shape.items());
        for (Layer layer : shape.layers()) {
            reply.bulk("bytes:" + layer.bytes() + " bits:" + layer.bits() + " hashes:" + layer.hashes()
                    + " hashwidth:" + (BloomShape.hasWideHashes(shape.options()) ? Long.SIZE : Integer.SIZE)
                    + " capacity:" + layer.capacity() + " size:" + layer.items()
                    + " ratio:" + sixDigits(layer.errorRate()));
        }
    }

    /** C's {@code %g}, for a number between 0 and 1. Java's keeps the trailing zeros. */
    private static String sixDigits(double rate) {
        BigDecimal rounded = new BigDecimal(rate).round(new MathContext(6, RoundingMode.HALF_EVEN));
        return String.format(Locale.ROOT, "%g", rounded).replaceFirst("\\.?0*(e|$)", "$1");
    }

    private static void scandump(Args args, Keyspace keys, RespWriter reply) {
        BloomFilter filter = existing(args.get(1), BLOOM_FILTER, NOT_FOUND, keys);
        long cursor = integer(args, 2, "Second argument must be numeric");
        if (!SketchCommands.scanDump(filter, cursor, reply)) {
            reply.bulk("");
        }
    }

    private void loadchunk(Args args, Keyspace keys, RespWriter reply) {
        long cursor = integer(args, 2, "ERR Second argument must be numeric");
        Slice chunk = args.get(3);
        try (Edit<BloomFilter> edit = keys.editOrCreate(args.get(1), BLOOM_FILTER)) {
            if (edit.isNew()) {
                require(cursor == SketchShape.HEADER_CURSOR, NOT_FOUND);
                BloomShape shape = BloomShape.parse(chunk);
                if (shape == null) {
                    throw new CommandException(BAD_DATA);
                }
                memory.create(edit, shape, shape.bytes(), NO_MEMORY, keys);
            } else {
                loadBits(edit, cursor, chunk);
            }
        }
        reply.ok();
    }

    private static void loadBits(Edit<BloomFilter> edit, long cursor, Slice bits) {
        require(cursor > 0 && cursor >= bits.length(), BAD_DATA);
        long offset = SketchShape.offsetOf(cursor, bits);
        long room = edit.value().restOfPart(offset);
        require(room > 0, "ERR invalid offset - no link found");
        require(bits.length() <= room, "ERR invalid chunk - Too big for current filter");
        edit.value().write(offset, bits);
        edit.changed(Event.UNANNOUNCED);
    }

    private BloomShape create(Edit<BloomFilter> edit, BloomOptions options, Keyspace keys) {
        BloomShape shape = options.shape(keys.context().isLoading());
        require(shape.isSound(), NO_MEMORY);
        memory.create(edit, shape, shape.bytes(), NO_MEMORY, keys);
        return shape;
    }
}
