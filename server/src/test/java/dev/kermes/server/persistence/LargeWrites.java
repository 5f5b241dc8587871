package dev.kermes.server.persistence;

import dev.kermes.server.TestServer;
import java.util.ArrayList;
import java.util.List;

/** A seeded mix of writes to large values of every type, from every origin that one server has. */
final class LargeWrites extends TemplateWrites {
    private static final int ELEMENTS = 4000;
    private static final int DATABASES = 2;

    /** {@code <l>} and the like are keys of a type, {@code <v>} is a value, {@code <V>} a long one, and {@code <long>} a long name. */
    private static final List<String> EDITS = """
            SETRANGE <s> <offset> <v>
            APPEND <s> <V>
            SETBIT <s> <offset> 1
            BITFIELD <s> INCRBY u16 <offset> 7
            LPUSH <l> <v> <V>
            RPOP <l> 150
            LSET <l> <n> <V>
            LREM <l> 1 <member>
            LINSERT <l> BEFORE <member> <v>
            LTRIM <l> 20 -20
            LMOVE <l> <l> LEFT RIGHT
            HSET <h> <member> <v> <v> <v>
            HSET <h> long<db> <V>
            HSET <h> <long> <v>
            HDEL <h> <member> <long>
            APPEND <long> <v>
            RPUSH list<long> <v>
            HPEXPIRE <h> <n> FIELDS 2 <member> <member>
            HPERSIST <h> FIELDS 1 <member>
            SADD <t> <v> <v>
            SADD <t> <V>
            SPOP <t> 150
            SMOVE <t> <t> <member>
            ZADD <z> <n> <member> <n> <v>
            ZADD <z> <n> <V>
            ZPOPMIN <z> 150
            ZREMRANGEBYSCORE <z> <n> (<n>.5
            XADD <x> * f <v>
            XADD <x> * f <V>
            XADD <x> IDMP p <v> * f v
            XDEL <x> <n> <n>
            XTRIM <x> MINID <db><db><db>
            XREADGROUP GROUP g c<db> COUNT 50 STREAMS <x> >
            XAUTOCLAIM <x> g d 0 <n> COUNT 20
            XACK <x> g <n> <n>
            XGROUP DELCONSUMER <x> g c<db>
            ARSET <a> <n> <v> <V>
            ARSET <a> <offset> <v>
            ARDEL <a> <n> <n>
            BF.MADD <b> <v> <v>
            CF.INSERT <c> ITEMS <v> <v>
            CF.DEL <c> <member>
            CMS.INCRBY <m> <v> <n>
            TOPK.INCRBY <p> <v> <n> <V> <n>
            TDIGEST.ADD <d> <n> <n>
            TDIGEST.CDF <d> <n>
            PEXPIRE <k> 1000000000
            PERSIST <k>
            SET small<n> <v>
            DEL small<n> small<n>""".lines().toList();

    private static final List<String> REPLACEMENTS = """
            DEL <k>
            UNLINK <k>
            PEXPIRE <k> 1
            SET <s> <V>
            SET <l> <v>
            RENAME <h> <h>
            RENAME <s> <s>
            RENAME <long> <long>
            DEL <long> list<long>
            MOVE <k> <db>
            COPY <z> <z> DB <db> REPLACE
            SUNIONSTORE <t> <t> <t>
            SWAPDB 0 1
            SPOP <t> 2000
            XGROUP DESTROY <x> g
            ARDELRANGE <a> 0 <n>""".lines().toList();

    private final TestServer server;

    LargeWrites(TestServer server, long seed) {
        super(server.connect(), server.connect(), seed);
        this.server = server;
    }

    void fill() {
        for (int database = 0; database < DATABASES; database++) {
            run(List.of("SELECT " + database, "DEBUG POPULATE " + ELEMENTS + " small 20"));
            run(List.of("EVAL for\ti=0,3999\tdo\tredis.call('RENAME','small:'..i,'small'..i)\tend 0"));
            fill(0);
            fill(1);
        }
    }

    void step() {
        List<String> choices = random.nextInt(40) == 0 ? REPLACEMENTS : EDITS;
        String write = expandAny(choices);
        String select = expand("SELECT <db>");
        switch (random.nextInt(8)) {
            case 0 -> run(List.of("SELECT 9", "MULTI", select, write, "EXEC"));
            case 1 -> run(List.of(select, "EVAL return\tredis.pcall(unpack(ARGV)) 0 " + write));
            case 2 -> {
                server.advanceMs(50);
                popWhenFilled();
            }
            default -> run(List.of(select, write));
        }
    }

    private void fill(int key) {
        List<String> commands = new ArrayList<>();
        StringBuilder members = new StringBuilder();
        StringBuilder pairs = new StringBuilder();
        StringBuilder scored = new StringBuilder();
        for (int i = 0; i < ELEMENTS; i++) {
            members.append(' ').append(member(i));
            pairs.append(' ').append(member(i)).append(' ').append(i);
            scored.append(' ').append(i).append(' ').append(member(i));
            commands.add("XADD x" + key + " " + (i + 1) + " f " + member(i));
        }
        commands.addAll(List.of(
                "XGROUP CREATE x" + key + " g 0",
                "XREADGROUP GROUP g c0 COUNT 2000 STREAMS x" + key + " >",
                "SET s" + key + " " + text(400_000),
                "RPUSH l" + key + members + expand(" <V> <V>"),
                "SADD t" + key + members + expand(" <V>"),
                "HSET h" + key + pairs + expand(" long0 <V> long1 <V>"),
                expand("HPEXPIRE h1 <n> FIELDS 3 <member> <member> long0"),
                "ZADD z" + key + scored + expand(" 7 <V>"),
                expand("XADD x" + key + " * f <V> g <V> n 7"),
                "ARSET a" + key + " 0" + members + expand(" <V>"),
                "BF.RESERVE b" + key + " 0.001 150000",
                "BF.MADD b" + key + members,
                "CF.INSERT c" + key + " CAPACITY 200000 ITEMS" + members,
                "CMS.INITBYDIM m" + key + " 20000 3",
                "TOPK.RESERVE p" + key + " 3000 5000 2 0.9",
                "TOPK.ADD p" + key + members,
                "TDIGEST.CREATE d" + key,
                expand("HSET h" + key + " <long> <V>"),
                expand("SET <long> <v>"),
                expand("RPUSH list<long> <v>")));
        run(commands);
    }

    @Override
    String fillIn(String placeholder) {
        return switch (placeholder) {
            case "v" -> text(1 + random.nextInt(100));
            case "V" -> text(20_000 + random.nextInt(80_000));
            case "long" -> "name".repeat(20_000) + random.nextInt(3);
            case "member" -> member(random.nextInt(ELEMENTS));
            case "n" -> "" + (1 + random.nextInt(ELEMENTS));
            case "offset" -> "" + random.nextInt(400_000);
            case "db" -> "" + random.nextInt(DATABASES);
            case "k" -> "slhtzxabcmpd".charAt(random.nextInt(12)) + "" + random.nextInt(2);
            default -> placeholder + random.nextInt(2);
        };
    }

    private static String member(int number) {
        return number + "-" + Long.toHexString(number * 0x9E3779B97F4A7C15L).repeat(2);
    }

    /** Half of such texts compress well. */
    private String text(int length) {
        char[] letters = new char[length];
        int kinds = random.nextBoolean() ? 2 : 26;
        for (int i = 0; i < length; i++) {
            letters[i] = (char) ('a' + random.nextInt(kinds));
        }
        return new String(letters);
    }
}
