package dev.kermes.server.dispatch;

import static dev.kermes.server.TestServer.check;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.testkit.Client;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TransactionCommandsTest {
    @AutoClose
    private final TestServer server = new TestServer();

    private final Client other = server.connect();

    @Test
    void anErrorWhileRunningUndoesNothing() {
        server.check("""
                MULTI
                SET k text -> +QUEUED
                INCR k -> +QUEUED
                MULTI -> -ERR MULTI calls can not be nested
                WATCH k -> -ERR WATCH inside MULTI is not allowed
                APPEND k s -> +QUEUED
                """);
        check(other, "GET k -> nil");
        server.check("""
                EXEC -> [+OK, -ERR value is not an integer or out of range, :5]
                EXEC -> -ERR EXEC without MULTI
                """);
    }

    @ParameterizedTest
    @ValueSource(strings = {"NONESUCH", "GET", "CONFIG NONESUCH", "SAVE"})
    void anErrorWhileQueueingAborts(String bad) {
        server.check("MULTI\nSET a 1");
        assertThat(server.run(bad)).startsWith("-ERR");
        server.check("""
                SET b 1 -> +QUEUED
                EXEC -> -EXECABORT Transaction discarded because of previous errors.
                DBSIZE -> :0
                """);
    }

    @ParameterizedTest
    @CsvSource({
        "SET k v, true",
        "DEL k, true",
        "EXPIRE k 9, true",
        "RENAME j k, true",
        "MOVE k 1, true",
        "FLUSHDB, true",
        "FLUSHALL, true",
        "SWAPDB 0 1, true",
        "SET absent v, true",
        "COPY j absent, true",
        "GET k, false",
        "SETNX k w, false",
        "PERSIST k, false",
        "DEL absent, false",
        "SET j w, false",
        "SWAPDB 1 2, false",
        "SWAPDB 0 0, false",
        "COPY j k DB 1, false"
    })
    void onlyAChangeTripsAWatch(String command, boolean trips) {
        server.check("MSET k v j v\nWATCH k absent");
        check(other, command);
        assertExec(trips);
        assertExec(false);
    }

    @Test
    void aFlushLeavesAnAbsentKeyAsItWas() {
        server.check("SET other v\nWATCH k\nFLUSHALL");
        assertExec(false);
    }

    @Test
    void aKeyThatIsSwappedInTrips() {
        server.check("WATCH k");
        check(other, "SELECT 1\nSET k v\nSWAPDB 0 1\nSWAPDB 0 1");
        assertExec(true);
    }

    @Test
    void expiryTripsOnlyIfTheKeyWasStillThere() {
        server.check("DEBUG SET-ACTIVE-EXPIRE 0\nSET early v PX 10\nSET late v PX 20\nWATCH early");
        server.advanceMs(11);
        assertExec(true);
        server.advanceMs(11);
        server.check("WATCH late\nDEL late");
        assertExec(false);
    }

    @Test
    void anExpiredKeyThatIsSwappedInIsNoChange() {
        check(other, "DEBUG SET-ACTIVE-EXPIRE 0\nSELECT 1\nSET k v PX 1");
        server.advanceMs(2);
        server.check("WATCH k\nSWAPDB 0 1");
        assertExec(false);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UNWATCH", "MULTI\nDISCARD", "RESET"})
    void watchesCanBeDropped(String script) {
        server.check("WATCH k\n" + script + "\nSET k v");
        assertExec(false);
    }

    @Test
    void aClientThatLeavesTakesItsWatchesAndItsQueue() {
        check(other, "WATCH a b\nMULTI\nSET a 1");
        server.awaitInfo("total_watched_keys", 2);
        other.close();
        server.awaitInfo("total_watched_keys", 0);
        server.check("DBSIZE -> :0");
    }

    private void assertExec(boolean aborts) {
        server.check("MULTI\nPING\nEXEC -> " + (aborts ? "nil-array" : "[+PONG]"));
    }
}
