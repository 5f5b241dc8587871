package dev.kermes.repair.export;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.files.ByteSink;
import dev.kermes.protocol.rdb.Crc64;
import dev.kermes.protocol.rdb.Rdb;
import dev.kermes.protocol.rdb.RdbKey;
import dev.kermes.protocol.resp.ByteQueue;
import dev.kermes.protocol.resp.RespWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Writes commands to a stream. One that has many arguments gathers them first, since their number precedes them. */
public final class CommandOutput {
    /** Is told whenever the stream has had a whole command. */
    public interface Listener {
        void onCommand() throws IOException;
    }

    private static final int BATCH_BYTES = 16 << 10;

    private final OutputStream out;
    private final Listener listener;
    private final RespWriter head = new RespWriter(new ByteQueue());
    private final RespWriter batch = new RespWriter(new ByteQueue());
    private int batched;

    public CommandOutput(OutputStream out, Listener listener) {
        this.out = out;
        this.listener = listener;
    }

    /** Each char of a word's text stands for one byte. */
    public void command(Object... words) throws IOException {
        head.array(words.length);
        for (Object word : words) {
            head.bulk(word.toString());
        }
        head.queue().drainTo(out);
        listener.onCommand();
    }

    void gather(Slice argument) {
        batch.bulk(argument);
        batched++;
    }

    boolean isFull() {
        return batch.queue().size() >= BATCH_BYTES;
    }

    /** Writes a command with the arguments that were gathered, if there are any. */
    void flush(String command, Slice key) throws IOException {
        if (batched == 0) {
            return;
        }
        head.array(2L + batched);
        head.bulk(command);
        head.bulk(key);
        head.queue().drainTo(out);
        batch.queue().drainTo(out);
        batched = 0;
        listener.onCommand();
    }

    /** One JSON.SET, whose text is copied a chunk at a time. */
    void setDocument(StoredRecord record, Slice name) throws IOException {
        head.array(4);
        head.bulk("JSON.SET");
        head.bulk(name);
        head.bulk("$");
        record.read(new KeyVisitor() {
            @Override
            public void onModuleChunk(long bytesLeft, Slice chunk) throws IOException {
                if (!head.queue().isEmpty()) {
                    head.queue().drainTo(out);
                    out.write(("$" + bytesLeft + "\r\n").getBytes(US_ASCII));
                }
                out.write(chunk.array(), chunk.offset(), chunk.length());
            }
        });
        out.write("\r\n".getBytes(US_ASCII));
        listener.onCommand();
    }

    /** The payload is the key's record without its expiry and name, and is copied through the window. */
    void restore(StoredRecord record, Slice name) throws IOException {
        RdbKey stored = record.key();
        long start = stored.hasMetadata() ? stored.metadataStart() : stored.nameStart() - 1;
        long length = stored.nameStart() - start + record.valueBytes();
        int version = Math.max(
                stored.encoding().sinceVersion(), stored.hasMetadata() ? Rdb.KEY_METADATA_VERSION : Rdb.PLAIN_VERSION);
        ByteBuffer footer =
                ByteBuffer.allocate(Short.BYTES + Rdb.CHECKSUM_BYTES).order(ByteOrder.LITTLE_ENDIAN);
        head.array(4);
        head.bulk("RESTORE");
        head.bulk(name);
        head.bulk("0");
        head.queue().drainTo(out);
        out.write(("$" + (length + footer.capacity()) + "\r\n").getBytes(US_ASCII));
        Crc64 crc = new Crc64();
        ByteSink sink = (bytes, offset, count) -> {
            crc.update(bytes, offset, count);
            out.write(bytes, offset, count);
        };
        record.file().copy(start, stored.nameStart(), sink);
        record.file().copy(stored.valueStart(), record.end(), sink);
        crc.update(footer.putShort((short) version).array(), 0, Short.BYTES);
        out.write(footer.putLong(crc.value()).array());
        out.write("\r\n".getBytes(US_ASCII));
        listener.onCommand();
    }
}
