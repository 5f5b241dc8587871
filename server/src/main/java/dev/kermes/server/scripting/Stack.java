package dev.kermes.server.scripting;

import dev.kermes.protocol.Slice;
import java.util.Locale;
import java.util.UUID;
import party.iroiro.luajava.lua51.Lua51Consts;
import party.iroiro.luajava.lua51.Lua51Natives;

/**
 * Where Java reads and builds Lua values. Index -1 is the top. Nothing here runs a metamethod.
 *
 * <p>It is the stack of a Lua thread that runs no script. Making a value can start the collector, which calls the
 * sandbox's finalizer; on a script's own thread that call could fail for lack of depth, and Lua would then jump across
 * Java's frames and end the process.
 */
final class Stack {
    /** Lua's types, in the order of their codes, which start at -1. */
    enum LuaType {
        NONE,
        NIL,
        BOOLEAN,
        POINTER,
        NUMBER,
        STRING,
        TABLE,
        FUNCTION,
        USERDATA,
        THREAD;

        String label() {
            return this == NONE
                    ? "no value"
                    : (this == POINTER ? USERDATA : this).name().toLowerCase(Locale.ROOT);
        }
    }

    /** The keys that Java looks up or sets often. Their strings stay on the stack. */
    enum Word {
        ERR,
        OK,
        DOUBLE,
        BIG_NUMBER,
        VERBATIM_STRING,
        FORMAT,
        STRING,
        MAP,
        SET,
        KEYS,
        ARGV
    }

    private static final LuaType[] TYPES = LuaType.values();
    private static final int FIRST_ROOM = 96;
    private static final int STEPS_PER_VISIT = 32;
    private static final int BYTES_BETWEEN_CHECKS = 1 << 20;

    /** About what a table or a string takes, apart from its contents, and what a place in a table does. */
    private static final int OBJECT_BYTES = 64;

    private static final int SLOT_BYTES = 16;

    final Strings strings;
    final long thread;

    private final Lua51Natives c;
    private final ScriptWatchdog watchdog;
    private final int firstKey;
    private long uncheckedBytes;

    Stack(Lua51Natives c, long thread, ScriptWatchdog watchdog) {
        this.c = c;
        this.thread = thread;
        this.watchdog = watchdog;
        strings = new Strings(c, thread, UUID.randomUUID().toString());
        firstKey = top() + 1;
        reserve(FIRST_ROOM);
        for (Word key : Word.values()) {
            push(key == Word.KEYS || key == Word.ARGV ? key.name() : key.name().toLowerCase(Locale.ROOT));
        }
    }

    int top() {
        return c.lua_gettop(thread);
    }

    void setTop(int top) {
        c.lua_settop(thread, top);
    }

    void pop(int count) {
        setTop(-count - 1);
    }

    /** Makes room for more values, of which there is some to begin with. Returns false at Lua's limit. */
    boolean reserve(int count) {
        return c.lua_checkstack(thread, count + 8) != 0;
    }

    LuaType type(int index) {
        return TYPES[c.lua_type(thread, index) + 1];
    }

    boolean isTrue(int index) {
        return c.lua_toboolean(thread, index) != 0;
    }

    /** Whether it is a number, or a string that spells one. */
    boolean isNumeric(int index) {
        return c.lua_isnumber(thread, index) != 0;
    }

    double number(int index) {
        return c.lua_tonumber(thread, index);
    }

    /** The bytes of a string. A number turns into one. */
    Slice string(int index) {
        return strings.read(index, false);
    }

    void pushCopy(int index) {
        c.lua_pushvalue(thread, index);
    }

    /** Puts the top value at another place too. */
    void copyTo(int index) {
        pushCopy(-1);
        c.lua_replace(thread, index);
    }

    /** Moves the top value under so many others. */
    void moveUnder(int count) {
        c.lua_insert(thread, -count - 1);
    }

    void pushNil() {
        c.lua_pushnil(thread);
    }

    /** The one value of {@link LuaType#POINTER}, which stands for JSON's null. */
    void pushNull() {
        c.lua_pushlightuserdata(thread, 0);
    }

    void pushBoolean(boolean truth) {
        c.lua_pushboolean(thread, truth ? 1 : 0);
    }

    void pushNumber(double number) {
        c.lua_pushnumber(thread, number);
    }

    void push(Slice bytes) {
        charge((long) OBJECT_BYTES + bytes.length());
        strings.push(bytes);
    }

    void push(String text) {
        push(Slice.of(text));
    }

    @SuppressWarnings("EnumOrdinal") // They were pushed in their order.
    void push(Word key) {
        pushCopy(firstKey + key.ordinal());
    }

    void pushTable(int items) {
        charge(OBJECT_BYTES + (long) SLOT_BYTES * items);
        c.lua_createtable(thread, items, 0);
    }

    /** Replaces the top value with a table that has it under the key. */
    void wrap(Word key) {
        charge(2 * OBJECT_BYTES);
        c.lua_createtable(thread, 0, 1);
        push(key);
        pushCopy(-3);
        setPair(-3);
        c.lua_replace(thread, -2);
    }

    /** Pushes the top table's value for the key, and returns its type. */
    LuaType pushField(Word key) {
        push(key);
        c.lua_rawget(thread, -2);
        return type(-1);
    }

    /** Pushes the top table's item, counted from 1, and returns its type. */
    LuaType pushItem(int position) {
        c.lua_rawgeti(thread, -1, position);
        return type(-1);
    }

    /** Pops a value into the table under it. */
    void setItem(int position) {
        charge(SLOT_BYTES);
        c.lua_rawseti(thread, -2, position);
    }

    /** Pops a value, and under it a key that is neither nil nor NaN, into a table. */
    void setPair(int table) {
        charge(OBJECT_BYTES);
        c.lua_rawset(thread, table);
    }

    /** Pops a value into the table under it. */
    void setField(String name) {
        push(name);
        moveUnder(1);
        setPair(-3);
    }

    /** Replaces the key on top, nil at first, with the next key and value of the table under it, or at last pops it. */
    boolean next() {
        return c.lua_next(thread, -2) != 0;
    }

    /** Pops a value, and keeps it from the collector under the number that is returned. */
    int keep() {
        return c.luaL_ref(thread, Lua51Consts.LUA_REGISTRYINDEX);
    }

    void release(int kept) {
        c.luaL_unref(thread, Lua51Consts.LUA_REGISTRYINDEX, kept);
    }

    /** All that the interpreter holds, garbage included. */
    long usedBytes() {
        return 1024L * c.lua_gc(thread, Lua51Consts.LUA_GCCOUNT, 0);
    }

    void collect() {
        c.lua_gc(thread, Lua51Consts.LUA_GCCOLLECT, 0);
    }

    /** Call it for each value in a walk over tables. Those that share their parts take far longer than they are large. */
    void visit() {
        watchdog.spend(STEPS_PER_VISIT);
    }

    /** Stops the script unless so many more bytes fit. */
    void requireRoom(long bytes) {
        if (usedBytes() + bytes > watchdog.memoryLimit()) {
            collect();
        }
        watchdog.requireRoom(usedBytes() + bytes);
    }

    private void charge(long bytes) {
        uncheckedBytes += bytes;
        if (uncheckedBytes > BYTES_BETWEEN_CHECKS) {
            uncheckedBytes = 0;
            requireRoom(bytes);
        }
    }
}
