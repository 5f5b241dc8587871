package dev.kermes.repair.export;

import dev.kermes.protocol.Doubles;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.files.FileWindow;
import dev.kermes.protocol.rdb.Rdb;
import dev.kermes.protocol.rdb.RdbKey;
import dev.kermes.protocol.rdb.RdbReader;
import dev.kermes.protocol.rdb.RdbType;
import dev.kermes.protocol.rdb.RdbVisitor;
import dev.kermes.protocol.rdb.json.DocumentReader;
import dev.kermes.protocol.rdb.module.ModuleFormat;
import dev.kermes.repair.InputFile;
import dev.kermes.repair.RepairReport;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes keys as the commands that rebuild them where they do not exist. A large value takes many. */
public final class RespExport implements KeyVisitor {
    private final CommandOutput out;
    private final Slice key;
    private final ValueSurvey survey;
    private String command;
    private long insertIndex = Rdb.NONE;

    private RespExport(CommandOutput out, Slice key, ValueSurvey survey, String command) {
        this.out = out;
        this.key = key;
        this.survey = survey;
        this.command = command;
    }

    /** Writes a whole snapshot. */
    public static void write(InputFile source, OutputStream stream, RepairReport report) throws IOException {
        CommandOutput out = new CommandOutput(stream, () -> {});
        try (FileWindow file = source.open();
                FileWindow again = source.open()) {
            RdbReader reader = RdbReader.open(file);
            StoredRecord record = new StoredRecord(file, again, reader.version());
            RdbVisitor records = new KeyVisitor() {
                private ValueSurvey survey = new ValueSurvey(Rdb.NONE);
                private int database = -1;

                @Override
                public void onModuleAux(String name, boolean afterKeys) {
                    report.notice("the export lacks the aux data of the module type " + name
                            + ", which no command can carry");
                }

                @Override
                public void onFunction(Slice code) throws IOException {
                    out.command("FUNCTION", "LOAD", code);
                }

                @Override
                public boolean takesStringPieces() {
                    return true;
                }

                @Override
                public void onKey(RdbKey key) {
                    survey = new ValueSurvey(Rdb.NONE);
                }

                @Override
                public void onString(Slice value) {
                    survey.onString(value);
                }

                @Override
                public RdbVisitor contentVisitor() {
                    return survey;
                }

                @Override
                public void onKeyEnd(RdbKey key) throws IOException {
                    if (key.database() != database) {
                        database = key.database();
                        out.command("SELECT", database);
                    }
                    record.moveTo(key.start(), reader.position(), key);
                    writeKey(record, survey, key.name(), Rdb.NEWEST_VERSION, out);
                }
            };
            while (reader.next(records)) {
                // The visitor writes each record.
            }
        }
    }

    /** Writes one key with its deadline under a name, for a server whose RDB version holds it. */
    public static void writeKey(StoredRecord record, ValueSurvey survey, Slice name, int version, CommandOutput out)
            throws IOException {
        RdbKey key = record.key();
        Slice string = survey.string();
        if (needsRestore(key)) {
            out.restore(record, name);
        } else if (DocumentReader.reads(key.module())) {
            out.setDocument(record, name);
        } else if (string != null) {
            out.gather(string);
            out.flush("SET", name);
        } else if (key.type() == RdbType.STREAM) {
            StreamCommands.write(record, survey, name, version, out);
        } else {
            record.read(new RespExport(out, name, survey, commandFor(key)));
        }
        if (key.expiresAtMs() != Rdb.NONE) {
            out.command("PEXPIREAT", name, key.expiresAtMs());
        }
    }

    /** Whether the key has a module's data that only RESTORE can carry. */
    public static boolean needsRestore(RdbKey key) {
        return key.hasMetadata()
                || (key.type() == RdbType.MODULE && loadCommandOf(key) == null && !DocumentReader.reads(key.module()));
    }

    private static @Nullable String loadCommandOf(RdbKey key) {
        ModuleFormat format = key.module();
        return format == null ? null : format.loadCommand();
    }

    private static String commandFor(RdbKey key) {
        return switch (key.type()) {
            case STRING -> "SET";
            case LIST -> "RPUSH";
            case SET -> "SADD";
            case ZSET -> "ZADD";
            case HASH -> "HSET";
            case STREAM -> "XADD";
            case MODULE -> Objects.requireNonNull(loadCommandOf(key));
            case ARRAY -> "ARMSET";
        };
    }

    @Override
    public boolean takesStringPieces() {
        return true;
    }

    @Override
    public void onStringPiece(Slice piece) throws IOException {
        out.gather(piece);
        out.flush(command, key);
        command = "APPEND";
    }

    @Override
    public void onElement(Slice element) throws IOException {
        out.gather(element);
        if (out.isFull()) {
            out.flush(command, key);
        }
    }

    @Override
    public void onScored(Slice member, double score) throws IOException {
        out.gather(Slice.of(Doubles.format(score)));
        onElement(member);
    }

    @Override
    public void onField(Slice field, Slice value, long expiresAtMs) throws IOException {
        if (survey.hasPassed(expiresAtMs)) {
            return;
        }
        out.gather(field);
        onElement(value);
        if (expiresAtMs != Rdb.NONE) {
            out.flush(command, key);
            out.command("HPEXPIREAT", key, expiresAtMs, "FIELDS", 1, field);
        }
    }

    @Override
    public void onArray(long count, long insertIndex) {
        this.insertIndex = insertIndex;
    }

    @Override
    public void onArrayElement(long index, Slice value) throws IOException {
        out.gather(Slice.of(Long.toUnsignedString(index)));
        onElement(value);
    }

    @Override
    public void onModuleChunk(long cursor, Slice chunk) throws IOException {
        out.gather(Slice.of(cursor));
        out.gather(chunk);
        out.flush(command, key);
    }

    @Override
    public void onKeyEnd(RdbKey ended) throws IOException {
        out.flush(command, key);
        if (insertIndex != Rdb.NONE) {
            out.command("ARSEEK", key, Long.toUnsignedString(insertIndex + 1));
        }
    }
}
