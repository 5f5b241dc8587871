package dev.kermes.server.keyspace;

import java.util.Locale;

/** What happened to a key, under the name and the class letter that keyspace notifications give it. */
public enum Event {
    NEW('n'),
    KEYMISS('m'),
    EXPIRED('x'),
    EVICTED('e'),

    /** A change for which Redis has no notification. */
    UNANNOUNCED('\0'),

    DEL('g'),
    EXPIRE('g'),
    PERSIST('g'),
    RENAME_FROM('g'),
    RENAME_TO('g'),
    MOVE_FROM('g'),
    MOVE_TO('g'),
    COPY_TO('g'),
    RESTORE('g'),

    SET('$'),
    SETRANGE('$'),
    APPEND('$'),
    INCRBY('$'),
    INCRBYFLOAT('$'),
    SETBIT('$'),
    PFADD('$'),

    LPUSH('l'),
    RPUSH('l'),
    LPOP('l'),
    RPOP('l'),
    LINSERT('l'),
    LSET('l'),
    LREM('l'),
    LTRIM('l'),
    SORTSTORE('l'),

    HSET('h'),
    HDEL('h'),
    HINCRBY('h'),
    HINCRBYFLOAT('h'),
    HEXPIRE('h'),
    HPERSIST('h'),
    HEXPIRED('h'),

    SADD('s'),
    SREM('s'),
    SPOP('s'),
    SINTERSTORE('s'),
    SUNIONSTORE('s'),
    SDIFFSTORE('s'),

    XADD('t'),
    XTRIM('t'),
    XDEL('t'),
    XSETID('t'),
    XGROUP_CREATE('t'),
    XGROUP_SETID('t'),
    XGROUP_DESTROY('t'),
    XGROUP_CREATECONSUMER('t'),
    XGROUP_DELCONSUMER('t'),

    ZADD('z'),
    ZINCR('z'),
    ZREM('z'),
    ZREMRANGEBYSCORE('z'),
    ZREMRANGEBYRANK('z'),
    ZREMRANGEBYLEX('z'),
    ZPOPMIN('z'),
    ZPOPMAX('z'),
    ZINTERSTORE('z'),
    ZUNIONSTORE('z'),
    ZDIFFSTORE('z'),
    ZRANGESTORE('z'),
    GEORADIUSSTORE('z'),
    GEOSEARCHSTORE('z');

    private final char classLetter;

    Event(char classLetter) {
        this.classLetter = classLetter;
    }

    public char classLetter() {
        return classLetter;
    }

    public String label() {
        String label = name().toLowerCase(Locale.ROOT);
        return classLetter == 't' ? label.replace('_', '-') : label;
    }

    /** Whether it concerns only how a stream is read, which to WATCH and tracking is no change of the key. */
    public boolean isBookkeeping() {
        return classLetter == 't' && this != XADD && this != XTRIM && this != XDEL;
    }
}
