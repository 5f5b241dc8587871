package dev.kermes.protocol.rdb;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.files.FileWindow;
import dev.kermes.protocol.resp.ByteQueue;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Function libraries in an RDB file, and in the payload of FUNCTION DUMP: the same records with a DUMP's footer. */
public final class FunctionRecords {
    private FunctionRecords() {}

    public static void write(List<Slice> libraries, ByteQueue out) {
        RdbWriter writer = new RdbWriter(out);
        for (Slice code : libraries) {
            out.add(Slice.of(new byte[] {(byte) Rdb.FUNCTION}));
            writer.string(code);
        }
    }

    public static Slice dump(List<Slice> libraries) {
        ByteQueue records = new ByteQueue();
        write(libraries, records);
        return Dump.finish(records, Rdb.FUNCTION_VERSION);
    }

    /** The code of each library in a payload that {@link Dump#hasValidFooter}. */
    public static List<Slice> read(Slice payload) throws IOException {
        RdbInput in = new RdbInput(FileWindow.of("payload", payload.part(0, payload.length() - Dump.FOOTER_BYTES)));
        List<Slice> libraries = new ArrayList<>();
        while (in.remaining() > 0) {
            if (in.unsignedByte() != Rdb.FUNCTION) {
                throw in.damage("given type is not a function");
            }
            libraries.add(in.string(new StringHolder()).copy());
        }
        return libraries;
    }
}
