package dev.kermes.server.type.cuckoo;

import static dev.kermes.server.type.cuckoo.CuckooType.CUCKOO_FILTER;
import static dev.kermes.server.type.sketch.SketchCommands.editExisting;
import static dev.kermes.server.type.sketch.SketchCommands.existing;
import static dev.kermes.server.type.sketch.SketchCommands.field;
import static dev.kermes.server.type.sketch.SketchCommands.integer;
import static dev.kermes.server.type.sketch.SketchCommands.require;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.cuckoo.CuckooShape;
import dev.kermes.protocol.rdb.sketch.SketchShape;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.command.Args;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.config.Config;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Edit;
import dev.kermes.server.keyspace.Event;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.type.common.CommandContext;
import dev.kermes.server.type.sketch.SketchCommands;
import dev.kermes.server.type.sketch.SketchMemory;
import org.jspecify.annotations.Nullable;

/** Commands on cuckoo filters. As those on Bloom filters, they take shortened keywords, and some errors have no code. */
final class CuckooCommands {
    private static final String NOT_FOUND = "ERR not found";
    private static final String EXISTS = "ERR item exists";
    private static final String NO_MEMORY = "ERR Insufficient memory to create filter";
    private static final String BAD_CURSOR = "Invalid position";
    private static final long MAX_CAPACITY = 1 << 30;

    /** What CF.INFO counts besides the fingerprints, for the filter and for each layer. */
    private static final int FILTER_BYTES = 40;

    private static final int LAYER_BYTES = 16;

    /** What became of an item. */
    private enum Outcome {
        ADDED,
        PRESENT,
        /** The filter does not grow. */
        FULL,
        /** It cannot grow now, but might elsewhere. */
        NO_ROOM
    }

    private final Config config;
    private final SketchMemory memory;

    CuckooCommands(CommandContext context) {
        config = context.config();
        memory = new SketchMemory(context);
    }

    void register(Handlers handlers) {
        handlers.add("CF.RESERVE", this::reserve);
        handlers.add("CF.ADD", (args, keys, reply) -> add(false, args, keys, reply));
        handlers.add("CF.ADDNX", (args, keys, reply) -> add(true, args, keys, reply));
        handlers.add("CF.INSERT", (args, keys, reply) -> insert(false, args, keys, reply));
        handlers.add("CF.INSERTNX", (args, keys, reply) -> insert(true, args, keys, reply));
        handlers.add("CF.EXISTS", CuckooCommands::exists);
        handlers.add("CF.MEXISTS", (args, keys, reply) -> {
            reply.array(args.count() - 2);
            exists(args, keys, reply);
        });
        handlers.add("CF.COUNT", (args, keys, reply) -> {
            CuckooFilter filter = SketchCommands.ifOfType(keys.read(args.get(1)), CUCKOO_FILTER);
            reply.integer(filter == null ? 0 : filter.count(CuckooFilter.hash(args.get(2))));
        });
        handlers.add("CF.DEL", CuckooCommands::del);
        handlers.add("CF.COMPACT", CuckooCommands::compact);
        handlers.add("CF.INFO", CuckooCommands::info);
        handlers.add("CF.DEBUG", CuckooCommands::debug);
        handlers.add("CF.SCANDUMP", CuckooCommands::scandump);
        handlers.add("CF.LOADCHUNK", this::loadchunk);
    }

    private void reserve(Args args, Keyspace keys, RespWriter reply) {
        if (args.count() % 2 == 0) {
            throw args.wrongCount();
        }
        long capacity = integer(args, 2, "Bad capacity");
        int maxIterations = option(args, "MAXITERATIONS", 1, CuckooShape.MAX_ITERATIONS, config.cfMaxIterations.get());
        int bucketSize = option(args, "BUCKETSIZE", 1, CuckooShape.MAX_BUCKET_SIZE, config.cfBucketSize.get());
        int expansion = option(args, "EXPANSION", 0, CuckooShape.MAX_EXPANSION, config.cfExpansionFactor.get());
        require(
                SketchShape.isBetween(capacity, 2L * bucketSize, MAX_CAPACITY),
                "Capacity must be in the range [2 * BUCKETSIZE, " + MAX_CAPACITY + "]");
        CuckooShape shape = CuckooShape.of(capacity, bucketSize, maxIterations, expansion);
        try (Edit<CuckooFilter> edit = keys.editOrCreate(args.get(1), CUCKOO_FILTER)) {
            require(edit.isNew(), EXISTS);
            memory.create(edit, shape, shape.bytes(), NO_MEMORY, keys);
            CUCKOO_FILTER.logCreation(shape, args.get(1), keys);
        }
        reply.ok();
    }

    private static int option(Args args, String keyword, int min, int max, long otherwise) {
        int at = SketchCommands.after(args, 3, keyword);
        require(at < args.count(), "Couldn't parse " + keyword);
        long value = at == 0 ? otherwise : integer(args, at, "Couldn't parse " + keyword);
        require(value >= min && value <= max, keyword + ": value must be in the range [" + min + ", " + max + "]");
        return (int) value;
    }

    private void add(boolean unique, Args args, Keyspace keys, RespWriter reply) {
        try (Edit<CuckooFilter> edit = keys.editOrCreate(args.get(1), CUCKOO_FILTER)) {
            CuckooShape created = prepare(edit, config.cfInitialSize.get(), keys);
            Outcome outcome = addItem(edit, args.get(2), unique, keys);
            require(outcome != Outcome.FULL, "Filter is full");
            require(outcome != Outcome.NO_ROOM, "ERR Insufficient memory");
            if (created != null) {
                CUCKOO_FILTER.logInsertion(created, args.spec().name(), args.from(1), keys);
            }
            reply.bool(outcome == Outcome.ADDED);
        }
    }

    private void insert(boolean unique, Args args, Keyspace keys, RespWriter reply) {
        long capacity = config.cfInitialSize.get();
        boolean creates = true;
        int at = 2;
        for (; at < args.count() && !args.keyword(at).startsWith("I"); at++) {
            if (args.keyword(at).startsWith("C")) {
                capacity = capacity(args, ++at, keys);
            } else {
                require(args.keyword(at).startsWith("N"), "Unknown argument received");
                creates = false;
            }
        }
        if (at + 1 >= args.count()) {
            throw args.wrongCount();
        }
        try (Edit<CuckooFilter> edit = keys.editOrCreate(args.get(1), CUCKOO_FILTER)) {
            require(creates || !edit.isNew(), NOT_FOUND);
            addItems(edit, prepare(edit, capacity, keys), unique, at + 1, args, keys, reply);
        }
    }

    private long capacity(Args args, int at, Keyspace keys) {
        if (at == args.count()) {
            throw args.wrongCount();
        }
        long capacity = integer(args, at, "Bad capacity");
        require(
                SketchShape.isBetween(capacity, keys.isReplaying() ? 1 : 2 * config.cfBucketSize.get(), MAX_CAPACITY),
                "Capacity must be in the range [cf-bucket-size * 2, " + MAX_CAPACITY + "]");
        return capacity;
    }

    /** The items after one that found no room are not tried. A replay might have that room, so it gets none of them. */
    private void addItems(
            Edit<CuckooFilter> edit,
            @Nullable CuckooShape created,
            boolean unique,
            int first,
            Args args,
            Keyspace keys,
            RespWriter reply) {
        boolean changed = false;
        int end = args.count();
        reply.array(args.count() - first);
        for (int i = first; i < args.count(); i++) {
            Outcome outcome = i < end ? addItem(edit, args.get(i), unique, keys) : Outcome.NO_ROOM;
            end = outcome == Outcome.NO_ROOM ? Math.min(i, end) : end;
            changed |= outcome == Outcome.ADDED;
            if (reply.isResp3() && !unique) {
                reply.bool(outcome == Outcome.ADDED);
            } else {
                reply.integer(outcome == Outcome.ADDED ? 1 : outcome == Outcome.PRESENT ? 0 : -1);
            }
        }
        if (changed && (created != null || end < args.count())) {
            CUCKOO_FILTER.logInsertion(created, args.spec().name(), args.range(1, end), keys);
        }
    }

    /** Makes sure of a filter that may take items. Returns its shape if it had to be made. */
    private @Nullable CuckooShape prepare(Edit<CuckooFilter> edit, long capacity, Keyspace keys) {
        int layers = edit.isNew() ? 1 : edit.value().layers();
        require(layers < config.cfMaxExpansions.get() || keys.isReplaying(), "Maximum expansions reached");
        if (!edit.isNew()) {
            return null;
        }
        CuckooShape shape = CuckooShape.of(
                capacity,
                config.cfBucketSize.get().intValue(),
                config.cfMaxIterations.get().intValue(),
                config.cfExpansionFactor.get().intValue());
        memory.create(edit, shape, shape.bytes(), NO_MEMORY, keys);
        return shape;
    }

    private Outcome addItem(Edit<CuckooFilter> edit, Slice item, boolean unique, Keyspace keys) {
        CuckooFilter filter = edit.value();
        long hash = CuckooFilter.hash(item);
        if (unique && filter.contains(hash)) {
            return Outcome.PRESENT;
        }
        while (!filter.add(hash)) {
            CuckooShape shape = filter.shape();
            if (shape.expansion() == 0) {
                return Outcome.FULL;
            }
            if (!shape.allows(shape.parts() + 1)
                    || !memory.allocates(shape.bytes(shape.parts()), filter::addLayer, keys)) {
                return Outcome.NO_ROOM;
            }
        }
        edit.changed(Event.UNANNOUNCED);
        return Outcome.ADDED;
    }

    private static void exists(Args args, Keyspace keys, RespWriter reply) {
        CuckooFilter filter = SketchCommands.ifOfType(keys.read(args.get(1)), CUCKOO_FILTER);
        for (int i = 2; i < args.count(); i++) {
            reply.bool(filter != null && filter.contains(CuckooFilter.hash(args.get(i))));
        }
    }

    private static void del(Args args, Keyspace keys, RespWriter reply) {
        try (Edit<CuckooFilter> edit = editFilter(args, "Not found", keys)) {
            boolean removed = edit.value().remove(CuckooFilter.hash(args.get(2)));
            if (removed) {
                edit.changed(Event.UNANNOUNCED);
            }
            reply.bool(removed);
        }
    }

    private static void compact(Args args, Keyspace keys, RespWriter reply) {
        try (Edit<CuckooFilter> edit = editFilter(args, "Cuckoo filter was not found", keys)) {
            edit.value().compactLayers(true);
            edit.changed(Event.UNANNOUNCED);
        }
        reply.ok();
    }

    /** A key of another type gets the same error as none. */
    private static Edit<CuckooFilter> editFilter(Args args, String error, Keyspace keys) {
        require(SketchCommands.ifOfType(keys.find(args.get(1)), CUCKOO_FILTER) != null, error);
        return editExisting(args.get(1), CUCKOO_FILTER, error, keys);
    }

    private static void info(Args args, Keyspace keys, RespWriter reply) {
        CuckooShape shape =
                existing(args.get(1), CUCKOO_FILTER, NOT_FOUND, keys).shape();
        reply.map(8);
        field("Size", FILTER_BYTES + (long) shape.parts() * LAYER_BYTES + shape.bytes(), reply);
        field("Number of buckets", shape.buckets(), reply);
        field("Number of filters", shape.parts(), reply);
        field("Number of items inserted", shape.items(), reply);
        field("Number of items deleted", shape.deletions(), reply);
        field("Bucket size", shape.bucketSize(), reply);
        field("Expansion rate", shape.expansion(), reply);
        field("Max iterations", shape.maxIterations(), reply);
    }

    private static void debug(Args args, Keyspace keys, RespWriter reply) {
        CuckooShape shape =
                existing(args.get(1), CUCKOO_FILTER, NOT_FOUND, keys).shape();
        reply.bulk("bktsize:" + shape.bucketSize() + " buckets:" + shape.buckets()
                + " items:" + Long.toUnsignedString(shape.items())
                + " deletes:" + Long.toUnsignedString(shape.deletions()) + " filters:" + shape.parts()
                + " max_iterations:" + shape.maxIterations() + " expansion:" + shape.expansion());
    }

    /** RedisBloom has no chunks for a filter without items. */
    private static void scandump(Args args, Keyspace keys, RespWriter reply) {
        long cursor = args.integer(2, 0, Long.MAX_VALUE, BAD_CURSOR);
        CuckooFilter filter = existing(args.get(1), CUCKOO_FILTER, NOT_FOUND, keys);
        if (!SketchCommands.scanDump(filter, filter.shape().items() == 0 ? -1 : cursor, reply)) {
            reply.nullBulk();
        }
    }

    private void loadchunk(Args args, Keyspace keys, RespWriter reply) {
        long cursor = integer(args, 2, BAD_CURSOR);
        require(cursor != 0, BAD_CURSOR);
        Slice chunk = args.get(3);
        try (Edit<CuckooFilter> edit = keys.editOrCreate(args.get(1), CUCKOO_FILTER)) {
            if (cursor == SketchShape.HEADER_CURSOR) {
                require(edit.isNew(), EXISTS);
                loadHeader(edit, chunk, keys);
            } else {
                require(!edit.isNew(), NOT_FOUND);
                long offset = SketchShape.offsetOf(cursor, chunk);
                require(
                        cursor > 0
                                && chunk.length() > 0
                                && chunk.length() <= edit.value().restOfPart(offset),
                        "Couldn't load chunk!");
                edit.value().write(offset, chunk);
                edit.changed(Event.UNANNOUNCED);
            }
        }
        reply.ok();
    }

    private void loadHeader(Edit<CuckooFilter> edit, Slice header, Keyspace keys) {
        require(header.length() == CuckooShape.HEADER_BYTES, "Invalid header");
        CuckooShape shape = CuckooShape.parse(header);
        if (shape == null) {
            throw new CommandException("Couldn't create filter!");
        }
        memory.create(edit, shape, shape.bytes(), NO_MEMORY, keys);
    }
}
