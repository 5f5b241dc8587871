package dev.kermes.protocol.resp;

import dev.kermes.protocol.Slice;
import java.util.ArrayList;
import java.util.List;

/** Encodes one command after another, each in one piece, reusing its memory for the small ones. */
public final class CommandEncoder {
    private static final int LONG_BYTES = 256 << 10;

    private final byte[] reused = new byte[4096];
    private final Slice view = new Slice();

    /** Whether a command should go through {@link #pieces}, since the heap may have no room for a copy. */
    public static boolean hasLongArgument(List<Slice> arguments) {
        for (int i = 0; i < arguments.size(); i++) {
            if (arguments.get(i).length() >= LONG_BYTES) {
                return true;
            }
        }
        return false;
    }

    /** The command as slices that follow each other, among them the arguments themselves. */
    public static List<Slice> pieces(String name, List<Slice> arguments) {
        List<Slice> pieces = new ArrayList<>();
        pieces.add(Slice.of("*" + (1 + arguments.size()) + "\r\n$" + name.length() + "\r\n" + name));
        for (Slice argument : arguments) {
            pieces.add(Slice.of("\r\n$" + argument.length() + "\r\n"));
            pieces.add(argument);
        }
        pieces.add(Slice.of("\r\n"));
        return pieces;
    }

    /** The result is valid until the next call. */
    public Slice encode(String name, List<Slice> arguments) {
        long size = 2L * RespWriter.MAX_HEADER + name.length() + 2;
        for (Slice argument : arguments) {
            size += RespWriter.MAX_HEADER + argument.length() + 2;
        }
        byte[] bytes = size <= reused.length ? reused : new byte[Math.toIntExact(size)];
        int at = RespWriter.header('*', 1 + arguments.size(), bytes, 0);
        at = put(Slice.of(name), bytes, at);
        for (Slice argument : arguments) {
            at = put(argument, bytes, at);
        }
        return (bytes == reused ? view : new Slice()).set(bytes, 0, at);
    }

    private static int put(Slice word, byte[] bytes, int start) {
        int at = RespWriter.header('$', word.length(), bytes, start);
        System.arraycopy(word.array(), word.offset(), bytes, at, word.length());
        return RespWriter.endLine(bytes, at + word.length());
    }
}
