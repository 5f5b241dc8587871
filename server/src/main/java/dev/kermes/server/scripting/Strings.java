package dev.kermes.server.scripting;

import dev.kermes.protocol.Slice;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import party.iroiro.luajava.lua51.Lua51Natives;

/**
 * Carries strings of any bytes between Java and Lua, which the binding cannot do itself.
 *
 * <p>To Lua: the bytes are written over one Lua string that no script ever sees, the window, and {@code string.sub}
 * copies them out. Its first bytes are random and stay, so Lua never takes it for an equal string. What does not fit
 * is loaded as the constant of a compiled function.
 *
 * <p>To Java: a view of a Lua string costs as much as twenty other calls. So the strings that scripts pass to commands
 * most, their own arguments and the commands' names, are kept on both sides and recognised by identity.
 */
final class Strings {
    // Places at the bottom of the stack.
    private static final int SUB = 1;
    private static final int WINDOW = 2;
    private static final int FIRST_KNOWN = 3;

    private static final int WINDOW_BYTES = 4096;
    private static final int KNOWN_ARGUMENTS = 12;
    private static final int KNOWN_NAMES = 20;
    private static final int LONGEST_KNOWN = 128;
    private static final int SIZE_T_IN_HEADER = 8;

    private final Lua51Natives c;
    private final long thread;
    private final ByteBuffer window;

    /** A function that returns a string, compiled, and cut where the string's length and bytes belong. */
    private final Slice beforeConstant;

    private final Slice afterConstant;
    private final int lengthBytes;

    private final Slice[] known = new Slice[KNOWN_ARGUMENTS + KNOWN_NAMES];
    private final int[] knownLengths = new int[known.length];
    private int knownArguments;
    private int nextName;

    /** The slot that each word of the last script's commands had, in their order. */
    private final int[] guesses = new int[64];

    private int wordsRead;

    /** Takes the first places of an empty stack. */
    Strings(Lua51Natives c, long thread, String secret) {
        this.c = c;
        this.thread = thread;
        String setUp = "return string.sub, '%s' .. ('.'):rep(%d), string.dump(loadstring('return \"@\"', '='))";
        if (c.luaL_dostring(thread, setUp.formatted(secret, WINDOW_BYTES)) != 0) {
            throw new IllegalStateException(c.lua_tostring(thread, -1));
        }
        window = view(WINDOW);
        Slice template = copy(-1);
        int constant = template.toString().lastIndexOf('@');
        lengthBytes = template.at(SIZE_T_IN_HEADER);
        beforeConstant = template.part(0, constant - lengthBytes);
        afterConstant = template.part(constant + 1, template.length());
        c.lua_checkstack(thread, known.length);
        c.lua_settop(thread, WINDOW + known.length);
        Arrays.setAll(known, slot -> Slice.of(new byte[LONGEST_KNOWN]));
        Arrays.fill(knownLengths, -1);
    }

    void push(Slice bytes) {
        for (int slot = 0; slot < knownArguments; slot++) {
            if (knownLengths[slot] == bytes.length() && known[slot].equals(bytes)) {
                c.lua_pushvalue(thread, FIRST_KNOWN + slot);
                return;
            }
        }
        pushNew(bytes);
    }

    /** A script is about to get so many arguments. */
    void beginRun(int argumentCount) {
        knownArguments = Math.min(argumentCount, KNOWN_ARGUMENTS);
        wordsRead = 0;
    }

    private void pushNew(Slice bytes) {
        int status;
        if (bytes.length() <= WINDOW_BYTES) {
            int start = window.capacity() - bytes.length();
            window.put(start, bytes.array(), bytes.offset(), bytes.length());
            c.lua_pushvalue(thread, SUB);
            c.lua_pushvalue(thread, WINDOW);
            c.lua_pushnumber(thread, start + 1);
            status = c.lua_pcall(thread, 2, 1, 0);
        } else {
            ByteBuffer length = ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
            Slice header = Slice.of(length.putLong(bytes.length() + 1L).array()).part(0, lengthBytes);
            status = load("=", beforeConstant, header, bytes, afterConstant);
            status = status != 0 ? status : c.lua_pcall(thread, 0, 1, 0);
        }
        if (status != 0) {
            throw new ScriptError("not enough memory");
        }
    }

    /** Pushes the script's argument of that number, counted from 0 over its keys and other arguments. */
    void pushArgument(int number, Slice bytes) {
        pushNew(bytes);
        if (number < KNOWN_ARGUMENTS) {
            remember(number, -1, bytes);
        }
    }

    /** The next word of a command, if it is the same known string as at this point of the last script. */
    @Nullable
    Slice guessWord(int index) {
        int slot = guesses[++wordsRead & (guesses.length - 1)];
        return knownLengths[slot] >= 0 && c.lua_rawequal(thread, index, FIRST_KNOWN + slot) != 0 ? known[slot] : null;
    }

    /** The bytes of a string, valid until the next name is read. */
    Slice read(int index, boolean isName) {
        long length = c.lua_objlen(thread, index);
        for (int slot = isName ? KNOWN_ARGUMENTS : 0; slot < (isName ? known.length : knownArguments); slot++) {
            if (knownLengths[slot] == length && c.lua_rawequal(thread, index, FIRST_KNOWN + slot) != 0) {
                guesses[wordsRead & (guesses.length - 1)] = slot;
                return known[slot];
            }
        }
        Slice bytes = copy(index);
        if (isName) {
            remember(KNOWN_ARGUMENTS + nextName, index, bytes);
            nextName = (nextName + 1) % KNOWN_NAMES;
        }
        return bytes;
    }

    /** The bytes where Lua keeps them, valid while the string is in use there. A number turns into a string. */
    ByteBuffer view(int index) {
        return (ByteBuffer) c.luaJ_todirectbuffer(thread, index);
    }

    /** Compiles the parts as one chunk. Pushes its function and returns 0, or pushes the complaint. */
    int load(String name, Slice... parts) {
        int size = Arrays.stream(parts).mapToInt(Slice::length).sum();
        ByteBuf chunk = ByteBufAllocator.DEFAULT.directBuffer(size + 1);
        try {
            for (Slice part : parts) {
                chunk.writeBytes(part.array(), part.offset(), part.length());
            }
            return c.luaJ_loadbuffer(thread, chunk.nioBuffer(0, size + 1), size, name);
        } finally {
            chunk.release();
        }
    }

    private Slice copy(int index) {
        ByteBuffer view = view(index);
        byte[] bytes = new byte[view.capacity()];
        view.get(0, bytes);
        return Slice.of(bytes);
    }

    private void remember(int slot, int index, Slice bytes) {
        if (bytes.length() <= LONGEST_KNOWN) {
            System.arraycopy(bytes.array(), bytes.offset(), known[slot].array(), 0, bytes.length());
            known[slot].set(known[slot].array(), 0, bytes.length());
            knownLengths[slot] = bytes.length();
            c.lua_pushvalue(thread, index);
            c.lua_replace(thread, FIRST_KNOWN + slot);
        }
    }
}
