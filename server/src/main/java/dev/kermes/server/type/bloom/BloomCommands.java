package dev.kermes.server.type.bloom;

import static dev.kermes.server.type.bloom.BloomType.BLOOM_FILTER;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.bloom.BloomShape;
import dev.kermes.protocol.rdb.bloom.BloomShape.Layer;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.command.Args;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.config.Config;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Edit;
import dev.kermes.server.keyspace.Entry;
import dev.kermes.server.keyspace.Event;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.memory.OutOfSpace;
import dev.kermes.server.type.bloom.BloomFilter.Outcome;
import java.util.List;

/** Commands on Bloom filters, with the replies of RedisBloom 2.8. */
final class BloomCommands {
    private static final String NOT_FOUND = "ERR not found";
    private static final String BAD_DATA = "ERR received bad data";
    private static final int CHUNK_BYTES = 16 << 20;

    /** What BF.INFO counts besides the bits, for the filter and for each layer. */
    private static final int FILTER_BYTES = 32;

    private static final int LAYER_BYTES = 64;

    /** A line of BF.INFO. A negative value is shown as null. */
    private record Fact(String keyword, String title, long value) {}

    private final Config config;

    BloomCommands(Config config) {
        this.config = config;
    }

    void register(Handlers handlers) {
        handlers.add("BF.RESERVE", this::reserve);
        handlers.add("BF.ADD", (args, keys, reply) -> insert(new BloomOptions(), false, args, keys, reply));
        handlers.add("BF.MADD", (args, keys, reply) -> insert(new BloomOptions(), true, args, keys, reply));
        handlers.add("BF.INSERT", (args, keys, reply) -> insert(BloomOptions.ofInsert(args), true, args, keys, reply));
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
        handlers.add("BF.SCANDUMP", BloomCommands::scandump);
        handlers.add("BF.LOADCHUNK", this::loadchunk);
    }

    private void reserve(Args args, Keyspace keys, RespWriter reply) {
        BloomOptions options = BloomOptions.ofReserve(args);
        try (Edit<BloomFilter> edit = keys.editOrCreate(args.get(1), BLOOM_FILTER)) {
            if (!edit.isNew()) {
                throw new CommandException("ERR item exists");
            }
            create(edit, options.shape(), keys);
        }
        reply.ok();
    }

    private void insert(BloomOptions options, boolean many, Args args, Keyspace keys, RespWriter reply) {
        try (Edit<BloomFilter> edit = keys.editOrCreate(args.get(1), BLOOM_FILTER)) {
            if (edit.isNew()) {
                if (!options.creates) {
                    throw new CommandException(NOT_FOUND);
                }
                create(edit, options.shape(), keys);
            }
            RespWriter.OpenAggregate replies = many ? reply.open() : null;
            int count = addItems(edit, options.firstItem, args, keys, reply);
            if (replies != null) {
                replies.endArray(count);
            }
        }
    }

    /** Returns the number of replies. Those end at the first item that a filter which does not scale cannot take. */
    private int addItems(Edit<BloomFilter> edit, int first, Args args, Keyspace keys, RespWriter reply) {
        BloomFilter filter = edit.value();
        boolean changed = false;
        boolean stuck = false;
        for (int i = first; i < args.count(); i++) {
            Outcome outcome = filter.add(args.get(i));
            if (outcome == Outcome.FULL && !stuck) {
                Layer next = filter.nextLayer();
                if (next == null) {
                    refuseItem("ERR non scaling filter is full", args, reply);
                    return i + 1 - first;
                }
                stuck = !next.isSound() || !allocates(next.bytes(), () -> filter.addLayer(next), keys);
                outcome = filter.add(args.get(i));
                if (stuck && changed) {
                    // A replay might have the memory, and would then add more.
                    keys.effects().log(args.spec().name(), args.range(1, i));
                }
            }
            if (outcome == Outcome.ADDED) {
                changed = true;
                edit.changed(Event.UNANNOUNCED);
            }
            if (outcome == Outcome.FULL) {
                refuseItem("ERR problem inserting into filter", args, reply);
            } else {
                reply.bool(outcome == Outcome.ADDED);
            }
        }
        return args.count() - first;
    }

    private static void refuseItem(String error, Args args, RespWriter reply) {
        if (args.spec().name().equals("BF.ADD")) {
            throw new CommandException(error);
        }
        reply.error(error);
    }

    /** To these, a key of another type is a filter with nothing in it. */
    private static void exists(Args args, Keyspace keys, RespWriter reply) {
        Entry entry = keys.read(args.get(1));
        BloomFilter filter = entry == null || entry.type() != BLOOM_FILTER ? null : entry.as(BLOOM_FILTER);
        for (int i = 2; i < args.count(); i++) {
            reply.bool(filter != null && filter.contains(args.get(i)));
        }
    }

    private static void info(Args args, Keyspace keys, RespWriter reply) {
        if (args.count() > 3) {
            throw args.wrongCount();
        }
        BloomShape shape = existing(args, keys).shape();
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

    private static void scandump(Args args, Keyspace keys, RespWriter reply) {
        BloomFilter filter = existing(args, keys);
        long cursor = BloomOptions.integer(args, 2, "Second argument must be numeric");
        reply.array(2);
        if (cursor == 0) {
            reply.integer(1);
            reply.bulk(filter.shape().header());
        } else if (filter.restOfLayer(cursor - 1) > 0) {
            Slice bits = filter.bits(cursor - 1, CHUNK_BYTES);
            reply.integer(BloomShape.cursorOf(cursor - 1, bits));
            reply.bulk(bits);
        } else {
            reply.integer(0);
            reply.bulk("");
        }
    }

    private void loadchunk(Args args, Keyspace keys, RespWriter reply) {
        long cursor = BloomOptions.integer(args, 2, "ERR Second argument must be numeric");
        Slice chunk = args.get(3);
        try (Edit<BloomFilter> edit = keys.editOrCreate(args.get(1), BLOOM_FILTER)) {
            if (!edit.isNew()) {
                loadBits(edit, cursor, chunk);
            } else if (cursor == BloomShape.HEADER_CURSOR) {
                BloomShape shape = BloomShape.parse(chunk);
                if (shape == null) {
                    throw new CommandException(BAD_DATA);
                }
                create(edit, shape, keys);
            } else {
                throw new CommandException(NOT_FOUND);
            }
        }
        reply.ok();
    }

    private static void loadBits(Edit<BloomFilter> edit, long cursor, Slice bits) {
        if (cursor <= 0 || cursor < bits.length()) {
            throw new CommandException(BAD_DATA);
        }
        long offset = BloomShape.offsetOf(cursor, bits);
        long room = edit.value().restOfLayer(offset);
        if (room == 0) {
            throw new CommandException("ERR invalid offset - no link found");
        }
        if (bits.length() > room) {
            throw new CommandException("ERR invalid chunk - Too big for current filter");
        }
        edit.value().write(offset, bits);
        edit.changed(Event.UNANNOUNCED);
    }

    private void create(Edit<BloomFilter> edit, BloomShape shape, Keyspace keys) {
        if (!shape.isSound() || !allocates(shape.bytes(), () -> edit.value().create(shape), keys)) {
            throw new CommandException("ERR Insufficient memory to create filter");
        }
        edit.changed(Event.UNANNOUNCED);
    }

    /**
     * A short command can ask for any amount, so the check before each command is not enough. In a log, a lack of memory
     * must stop the load, and not pass for the command's own answer.
     */
    private boolean allocates(long bytes, Runnable allocation, Keyspace keys) {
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

    private static BloomFilter existing(Args args, Keyspace keys) {
        BloomFilter filter = keys.read(args.get(1), BLOOM_FILTER);
        if (filter == null) {
            throw new CommandException(NOT_FOUND);
        }
        return filter;
    }
}
