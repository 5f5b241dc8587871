package dev.kermes.server.acl;

import static dev.kermes.server.TestServer.check;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.testkit.Client;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EnforcementTest {
    private static final String NO_KEY = "-NOPERM No permissions to access a key";

    @AutoClose
    private final TestServer server = new TestServer();

    private Client ann(String rules) {
        server.check("ACL SETUSER ann on nopass " + rules);
        Client ann = server.connect();
        check(ann, "AUTH ann any");
        return ann;
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            +@all -get ~*; STRLEN k; GET k; run the 'get' command
            +config -config|set; CONFIG GET port; CONFIG SET timeout 1; run the 'config|set' command
            +select|1; SELECT 1; SELECT 2; run the 'select' command
            +debug|sleep; DEBUG SLEEP 0; DEBUG DIGEST; run the 'debug' command
            +debug|sleep; DEBUG SLEEP 0; DEBUG NONESUCH; run the 'debug' command
            +@all ~a*; MSET a1 b a2 b; MSET a1 b b1 b; access a key
            +@all %W~k; SET k v EX 9; SET k v GET; access a key
            +@all %W~k; SET k get; SET k v IFEQ guess; access a key
            +@all %W~k; DELEX k; DELEX k IFEQ guess; access a key
            +@all %R~k; BITFIELD k OVERFLOW SAT GET u8 0; BITFIELD k GET u8 0 INCRBY u8 0 1; access a key
            +@all %R~a %W~b; COPY a b; COPY b a; access a key
            (+copy %R~a) (+copy %W~b) (+get ~a); GET a; COPY a b; access a key
            +@all ~a; SORT a STORE b STORE a; SORT a STORE a STORE b; access a key
            +@all ~a; GEORADIUS a 0 0 1 m STORE a; GEORADIUS a 0 0 1 m STORE a STOREDIST b; access a key
            +@all ~a; GEORADIUSBYMEMBER a store 1 m STORE a; GEORADIUSBYMEMBER a store 1 m STORE b; access a key
            +@all &n*; PUBLISH news m; SPUBLISH other m; access a channel
            +@all &n*; UNSUBSCRIBE other; SUBSCRIBE news other; access a channel
            +@all &n*; PUBSUB NUMSUB other; PSUBSCRIBE ne*; access a channel
            """)
    void allowsOneRequestAndDeniesTheOther(String rules, String allowed, String denied, String reason) {
        Client ann = ann(rules);
        check(ann, allowed);
        assertThat(ann.run(denied)).startsWith("-NOPERM").endsWith("permissions to " + reason);
    }

    @Test
    void aTransactionIsCheckedWhenQueuedAndAgainWhenRun() {
        Client ann = ann("+@all ~a ~b");
        check(ann, "MULTI\nSET a 1\nSET c 1 -> " + NO_KEY);
        assertThat(ann.run("EXEC")).startsWith("-EXECABORT");
        check(ann, "MULTI\nSET a 1\nSET b 1");
        server.check("ACL SETUSER ann resetkeys ~b");
        assertThat(ann.run("EXEC"))
                .startsWith("[-NOPERM ACLs rules changed")
                .endsWith("no permission to touch the specified keys, +OK]");
        server.check("KEYS * -> [\"b\"]");
    }

    @Test
    void aBlockedClientThatLostItsRightTakesNothing() {
        Client ann = ann("+@all ~queue");
        ann.send("BLPOP", "queue", 0).flush();
        server.awaitInfo("blocked_clients", 1);
        server.check("ACL SETUSER ann resetkeys\nRPUSH queue job\nLLEN queue -> :1");
        assertThat(ann.read().toString()).isEqualTo(NO_KEY);
        assertThat(server.client().info("cmdstat_blpop")).startsWith("calls=0,").contains("rejected_calls=1");
    }

    @Test
    void sortLooksUpOtherKeysOnlyForThoseWhoMayReadAll() {
        server.check("RPUSH list 1\nSET secret1 x");
        Client ann = ann("+sort +sort_ro ~list %W~* (+get ~*)");
        check(ann, """
                SORT list BY nosort -> ["1"]
                SORT list BY secret* -> -ERR BY option of SORT denied due to insufficient ACL permissions.
                SORT_RO list GET secret* -> -ERR GET option of SORT denied due to insufficient ACL permissions.
                """);
        server.check("ACL SETUSER ann (+sort %R~*)");
        check(ann, "SORT list GET secret* -> [\"x\"]");
    }

    @ParameterizedTest
    @CsvSource({"SUBSCRIBE news", "SSUBSCRIBE news", "PSUBSCRIBE n*"})
    void aSubscriberIsDroppedOnlyWhenItLosesItsChannel(String subscription) {
        Client ann = ann("+@all allchannels");
        check(ann, subscription);
        server.check("ACL SETUSER ann resetchannels (&n*)");
        check(ann, "PING");
        server.check("ACL SETUSER ann clearselectors &other\nPUBLISH news m\nSPUBLISH news m");
        assertThat(ann.awaitClose()).isZero();
    }

    @Test
    void deletingAUserEndsItsClients() {
        Client blocked = ann("+@all ~*");
        blocked.send("BLPOP", "queue", 0).flush();
        server.awaitInfo("blocked_clients", 1);
        server.check("MULTI\nACL DELUSER ann\nRPUSH queue job\nEXEC\nLLEN queue -> :1");
        assertThat(blocked.awaitClose()).isZero();
    }

    @Test
    void aClientThatDeletesItsOwnUserGetsTheReplyAndRunsNothingMore() {
        Client ann = ann("+@all ~*");
        check(ann, "MULTI\nACL DELUSER ann\nSET a 1");
        ann.send("EXEC").send("SET", "b", 1);
        assertThat(ann.read().toString()).startsWith("[:1, -NOPERM");
        assertThat(ann.awaitClose()).isZero();
        server.check("DBSIZE -> :0");
    }

    @Test
    void reportsHowARequestUsesItsKeys() {
        server.check("""
                COMMAND GETKEYSANDFLAGS SET k v -> [["k", [+OW, +update]]]
                COMMAND GETKEYSANDFLAGS SET k v GET -> [["k", [+RW, +access, +update]]]
                COMMAND GETKEYSANDFLAGS BITFIELD k GET u8 0 -> [["k", [+RO, +access]]]
                COMMAND GETKEYSANDFLAGS BITFIELD k SET u8 0 1 -> [["k", [+RW, +access, +update]]]
                """);
    }
}
