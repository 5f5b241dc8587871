package dev.kermes.server.type.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.server.type.common.EventListener;
import dev.kermes.testkit.Client;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the comparison with Redis 7.0 cannot show: the clock, waiting, and what came with 7.2 and 7.4. */
class StreamCommandsTest {
    private static final String HIGHEST = "18446744073709551615";

    @AutoClose
    private final TestServer server = new TestServer();

    private int blocked;

    @Test
    void idsFollowTheClockAndNeverGoBack() {
        server.check("XADD s * a 1 -> \"1900000000000-0\"\nXADD s * a 2 -> \"1900000000000-1\"");
        server.advanceMs(5);
        server.check("XADD s * a 3 -> \"1900000000005-0\"");
        server.advanceMs(-100);
        server.check("""
                XADD s * a 4 -> "1900000000005-1"
                XADD s 1900000000005-MAX a 5
                XADD s 1900000000005-* a 6 -> -ERR The ID specified in XADD is equal or smaller than the target stream top item
                XADD s * a 6 -> "1900000000006-0"
                XADD s 18446744073709551616 a 7 -> -ERR Invalid stream ID specified as stream command argument
                XADD s MAX-MAX a 7 -> "MAX-MAX"
                XADD s * a 8 -> -ERR The stream has exhausted the last possible ID, unable to add more items
                XREVRANGE s + - COUNT 1 -> [["MAX-MAX", ["a", "7"]]]
                XREAD STREAMS s MAX-MAX -> nil-array
                XGROUP CREATE s g 1900000000006
                XREADGROUP GROUP g c STREAMS s >
                XAUTOCLAIM s g d 0 - JUSTID -> ["0-0", ["MAX-MAX"], []]""".replace("MAX", HIGHEST));
    }

    @Test
    void aStreamWithoutEntriesIsStillAKey() {
        server.check("""
                XADD s MAXLEN 0 5-1 a 1
                COPY s t -> :1
                RENAME t u
                MOVE s 1 -> :1
                SCAN 0 TYPE stream -> ["0", ["u"]]
                OBJECT ENCODING u -> "stream"
                XADD u 5-* a 1 -> "5-2"
                XDEL u 5-2 -> :1
                XSETID u 5-1 -> -ERR The ID specified in XSETID is smaller than current max_deleted_entry_id
                XLEN u -> :0
                EXISTS u -> :1
                XADD none NOMKSTREAM * a 1 -> nil
                XGROUP CREATE none g bad MKSTREAM -> -ERR Invalid stream ID specified as stream command argument
                EXISTS none -> :0""");
    }

    @Test
    void plusReadsTheLastEntryThatIsLeft() {
        server.check("""
                XADD s 1 a 1
                XADD s 2 a 2
                XADD s 3 a 3
                XDEL s 3
                XGROUP CREATE empty g 0 MKSTREAM
                XREAD COUNT 5 STREAMS s empty none + + + -> [["s", [["2-0", ["a", "2"]]]]]
                HELLO 3
                XREAD STREAMS s + -> %["s", [["2-0", ["a", "2"]]]]""");
    }

    @Test
    void keysAreFoundWhateverTheyAreCalled() {
        server.check("""
                COMMAND GETKEYS XREAD COUNT 1 STREAMS streams b 0 0 -> ["streams", "b"]
                COMMAND GETKEYS XREADGROUP NOACK COUNT 1 GROUP STREAMS STREAMS STREAMS a > -> ["a"]""");
    }

    @Test
    void claimsGoByIdleTime() {
        server.check("XADD s 1 a 1\nXADD s 2 a 2\nXGROUP CREATE s g 0\nXREADGROUP GROUP g ann COUNT 1 STREAMS s >");
        server.advanceMs(100);
        server.check("XREADGROUP GROUP g ann STREAMS s >");
        server.advanceMs(50);
        server.check("""
                XPENDING s g IDLE 51 - + 9 -> [["1-0", "ann", :150, :1]]
                XCLAIM s g bob 151 1 2 -> []
                XAUTOCLAIM s g cy 150 - -> ["0-0", [["1-0", ["a", "1"]]], []]
                XCLAIM s g cy 50 2 IDLE 20 JUSTID -> ["2-0"]
                XPENDING s g - + 9 -> [["1-0", "cy", :0, :2], ["2-0", "cy", :20, :1]]""");
        server.advanceMs(7);
        server.check("XREADGROUP GROUP g ann STREAMS s > -> nil-array");
        assertThat(server.run("XINFO CONSUMERS s g").replace("\"", ""))
                .isEqualTo("[[name, ann, pending, :0, idle, :0, inactive, :57],"
                        + " [name, bob, pending, :0, idle, :7, inactive, :-1],"
                        + " [name, cy, pending, :2, idle, :7, inactive, :7]]");
    }

    @Test
    void everyReaderAndOneOfEachGroupGetsANewEntry() {
        server.check("XADD s 1 a 1\nXGROUP CREATE s g $\nXGROUP CREATE s h $");
        Client ahead = block("XREAD BLOCK 0 STREAMS s 2");
        Client first = block("XREADGROUP GROUP g first BLOCK 0 STREAMS s >");
        Client second = block("XREADGROUP GROUP g second BLOCK 0 STREAMS s >");
        Client other = block("XREADGROUP GROUP h other BLOCK 0 STREAMS s >");
        Client alone = block("XREAD BLOCK 0 STREAMS none s $ $");
        server.check("XADD s 2 a 2");
        for (Client served : new Client[] {first, other, alone}) {
            assertThat(served.read()).hasToString("[[\"s\", [[\"2-0\", [\"a\", \"2\"]]]]]");
        }
        server.check("XADD s 3 a 3");
        for (Client served : new Client[] {ahead, second}) {
            assertThat(served.read()).hasToString("[[\"s\", [[\"3-0\", [\"a\", \"3\"]]]]]");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "DEL s, NOGROUP",
        "FLUSHALL, NOGROUP",
        "SWAPDB 0 1, NOGROUP",
        "XGROUP DESTROY s g, NOGROUP",
        "SET s x, WRONGTYPE"
    })
    void aGroupsReaderFailsWhenItsGroupGoesButALoneReaderWaitsOn(String command, String error) {
        server.check("XGROUP CREATE s g $ MKSTREAM");
        Client member = block("XREADGROUP GROUP g c BLOCK 0 STREAMS s >");
        Client alone = block("XREAD BLOCK 1500 STREAMS s $");
        server.check(command);
        assertThat(member.read().text()).startsWith(error);
        server.advanceMs(1499);
        server.check("PING");
        assertThat(server.client().info("blocked_clients")).isEqualTo("1");
        server.advanceMs(2);
        server.check("PING");
        assertThat(alone.read()).hasToString("nil-array");
    }

    @Test
    void aDeletedConsumerComesBackOnlyWhenItsReaderGetsAnEntry() {
        server.check("XADD s 1 a 1\nXADD s 2 a 1\nXGROUP CREATE s g $");
        Client member = block("XREADGROUP GROUP g c BLOCK 0 STREAMS s >");
        server.check("XGROUP DELCONSUMER s g c\nXDEL s 2\nXTRIM s MAXLEN 0\nXINFO CONSUMERS s g -> []");
        server.check("XADD s 3 a 1");
        assertThat(member.read().toString()).contains("3-0");
        server.check("XGROUP DELCONSUMER s g c -> :1");
    }

    @Test
    void readingInAGroupIsAnnouncedOnlyForANewConsumerAndTripsNoWatch() {
        EventListener events = new EventListener(server);
        server.check("XADD s MAXLEN 1 1 a 1\nXADD s MAXLEN 1 2 a 1\nWATCH s\nXGROUP CREATE s g 0");
        server.check("XREADGROUP GROUP g ann STREAMS s >\nXCLAIM s g bob 0 2\nXCLAIM s g ann 0 2\nXACK s g 2 -> :1");
        server.check("MULTI\nXLEN s\nEXEC -> [:1]");
        assertThat(events.drain())
                .isEqualTo(
                        "xadd s, xadd s, xtrim s, xgroup-create s, xgroup-createconsumer s, xgroup-createconsumer s");
    }

    private Client block(String command) {
        Client client = server.connect().send((Object[]) command.split(" ", -1)).flush();
        server.awaitInfo("blocked_clients", ++blocked);
        return client;
    }
}
