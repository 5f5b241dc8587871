package dev.kermes.server.tracking;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.testkit.Client;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TrackingTest {
    @AutoClose
    private final TestServer server = new TestServer();

    private final Client cache = server.connect();

    @BeforeEach
    void speakResp3() {
        cache.call("HELLO", 3);
    }

    @Test
    void aReaderHearsOnceOfEachChange() {
        server.check("SET brief 1 PX 10");
        TestServer.check(cache, "CLIENT TRACKING ON\nMGET a brief\nSET written 1");
        server.check("SET a 1\nSET a 2\nSET written 2");
        assertThat(heard()).containsExactly("[\"a\"]");
        server.advanceMs(11);
        assertThat(cache.read()).hasToString(">[\"invalidate\", [\"brief\"]]");
    }

    @Test
    void broadcastsNameOnlyKeysThatTheUserMayRead() {
        server.check("ACL SETUSER app on nopass ~own:* %W~drop:* +@all (%R~shared:* +get)");
        TestServer.check(cache, "AUTH app any\nCLIENT TRACKING ON BCAST");
        server.check("SET secret 1\nMSET own:1 1 drop:1 1 shared:1 1 secret 2");
        assertThat(heard()).containsExactly("[\"own:1\", \"shared:1\"]");
    }

    @Test
    void tooManyChangesAtOnceInvalidateEverything() {
        TestServer.check(cache, "CLIENT TRACKING ON BCAST");
        server.client().call("EVAL", "for i = 1, 65 do redis.call('SET', string.rep('k', 2^20) .. i, 1) end", 0);
        assertThat(heard()).startsWith("_").hasSizeLessThan(3);
    }

    @Test
    void itsOwnChangeIsToldAfterTheReplyUnlessNoloop() {
        TestServer.check(cache, "CLIENT TRACKING ON\nMULTI\nGET a\nINCR a\nINCR b\nEXEC -> [_, :1, :1]");
        assertThat(heard()).containsExactly("[\"a\"]");
        TestServer.check(cache, "CLIENT TRACKING ON NOLOOP\nGET a\nINCR a");
        assertThat(heard()).isEmpty();
    }

    @Test
    void flushingAnEmptyServerInvalidatesToo() {
        TestServer.check(cache, "CLIENT TRACKING ON\nGET absent");
        server.check("FLUSHALL");
        assertThat(heard()).containsExactly("_");
        assertThat(server.client().info("tracking_total_keys")).isEqualTo("0");
    }

    @Test
    void aRedirectIsBrokenOnceItsClientHasQuit() {
        Client receiver = server.connect();
        String id = receiver.call("CLIENT", "ID").text();
        TestServer.check(cache, "CLIENT TRACKING ON REDIRECT " + id + "\nGET a");
        receiver.call("QUIT");
        server.check("SET a 1");
        assertThat(cache.read().toString()).contains("tracking-redir-broken");
    }

    @Test
    void aFlushOrASwapInvalidatesEverything() {
        TestServer.check(cache, "CLIENT TRACKING ON");
        server.check("SET a 1\nSWAPDB 0 1");
        assertThat(heard()).containsExactly("_");
        server.check("FLUSHALL");
        assertThat(heard()).containsExactly("_");
    }

    @Test
    void cachingChoosesForOneCommandOrTransaction() {
        TestServer.check(
                cache, "CLIENT TRACKING ON OPTIN\nGET a\nCLIENT CACHING YES\nMULTI\nGET b\nGET c\nEXEC\nGET d");
        TestServer.check(cache, "CLIENT TRACKING OFF\nCLIENT TRACKING ON OPTOUT\nCLIENT CACHING NO\nGET e\nGET f");
        server.check("MSET a 1 d 1 e 1 f 1");
        assertThat(heard()).containsExactly("[\"f\"]");
        TestServer.check(
                cache, "RESET\nHELLO 3\nCLIENT TRACKING ON OPTIN\nCLIENT CACHING YES\nMULTI\nGET b\nGET c\nEXEC");
        server.check("MSET b 1 c 1");
        assertThat(heard()).containsExactly("[\"b\"]", "[\"c\"]");
    }

    @Test
    void broadcastsGatherTheKeysOfEachPrefix() {
        TestServer.check(cache, """
                CLIENT TRACKING ON BCAST PREFIX a: PREFIX bb: NOLOOP
                CLIENT TRACKING ON BCAST PREFIX b -> -ERR Prefix 'b' overlaps with an existing prefix 'bb:'. \
                Prefixes for a single client must not overlap.
                CLIENT TRACKINGINFO -> %["flags", ~["on", "bcast", "noloop"], "redirect", :0, "prefixes", ["a:", "bb:"]]
                SET a:own 1""");
        server.check("MSET a:1 x b 1 bb:1 x a:2 x a:1 y");
        assertThat(heard()).containsExactly("[\"a:1\", \"a:2\"]", "[\"bb:1\"]");
        cache.close();
        server.awaitInfo("tracking_total_prefixes", 0);
    }

    @Test
    void aResp2SubscriberCanReceiveInItsPlace() {
        Client receiver = server.connect();
        String id = receiver.call("CLIENT", "ID").text();
        receiver.call("SUBSCRIBE", "__redis__:invalidate");
        TestServer.check(cache, "CLIENT TRACKING ON REDIRECT " + id + "\nMGET a b");
        server.check("SET a 1");
        assertThat(receiver.read()).hasToString("[\"message\", \"__redis__:invalidate\", [\"a\"]]");
        receiver.close();
        server.awaitInfo("connected_clients", 2);
        server.check("SET b 1");
        assertThat(cache.read()).hasToString(">[\"tracking-redir-broken\", :" + id + "]");
    }

    @Test
    void whatTheServerForgetsTheClientMustForgetToo() {
        server.check("CONFIG SET tracking-table-max-keys 2");
        TestServer.check(cache, "CLIENT TRACKING ON\nMGET a b c");
        assertThat(heard()).containsExactly("[\"a\"]");
        assertThat(server.client().info("tracking_total_keys")).isEqualTo("2");
    }

    /** The keys of each invalidation so far. */
    private List<String> heard() {
        List<String> messages = new ArrayList<>();
        for (Client.Value value = cache.call("PING"); value.type() == '>'; value = cache.read()) {
            messages.add(value.items().get(1).toString());
        }
        return messages;
    }
}
