package dev.kermes.server.pubsub;

import static dev.kermes.server.TestServer.check;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.testkit.Await;
import dev.kermes.testkit.Client;
import dev.kermes.testkit.Client.Value;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class PubSubTest {
    @AutoClose
    private final TestServer server = new TestServer();

    private final Client subscriber = server.connect();

    @Test
    void deliversByChannelPatternAndShard() {
        check(subscriber, """
                SUBSCRIBE news -> ["subscribe", "news", :1]
                SUBSCRIBE news -> ["subscribe", "news", :1]
                PSUBSCRIBE n* -> ["psubscribe", "n*", :2]
                SSUBSCRIBE news -> ["ssubscribe", "news", :1]
                """);
        server.check("""
                PUBLISH news a -> :2
                SPUBLISH news b -> :1
                PUBLISH other c -> :0
                PUBSUB CHANNELS n* -> ["news"]
                PUBSUB NUMSUB news other -> ["news", :1, "other", :0]
                PUBSUB SHARDNUMSUB news -> ["news", :1]
                PUBSUB NUMPAT -> :1
                """);
        assertThat(drain()).containsExactly("message news a", "pmessage n* news a", "smessage news b");
        subscriber.close();
        server.awaitInfo("pubsub_clients", 0);
        server.check("PUBLISH news a -> :0\nPUBSUB SHARDCHANNELS -> []\nPUBSUB NUMPAT -> :0");
    }

    @Test
    void aResp2SubscriberCanDoLittleElseUntilItHasLeftEverything() {
        check(subscriber, """
                UNSUBSCRIBE -> ["unsubscribe", nil, :0]
                SUBSCRIBE a
                SSUBSCRIBE b
                UNSUBSCRIBE -> ["unsubscribe", "a", :0]
                PING hello -> ["pong", "hello"]
                GET k -> -ERR Can't execute 'get': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this context
                SUNSUBSCRIBE -> ["sunsubscribe", "b", :0]
                GET k -> nil
                """);
    }

    @Test
    void aMessageToOneselfComesAfterTheWholeReply() {
        check(subscriber, """
                HELLO 3
                SUBSCRIBE a -> >["subscribe", "a", :1]
                MULTI
                PUBLISH a hello
                GET k
                EXEC -> [:1, _]
                """);
        assertThat(subscriber.read()).hasToString(">[\"message\", \"a\", \"hello\"]");
    }

    @Test
    void dropsASubscriberThatDoesNotRead() {
        server.client().call("CONFIG", "SET", "client-output-buffer-limit", "pubsub 1mb 0 0");
        check(subscriber, "SUBSCRIBE a");
        String message = "x".repeat(1 << 18);
        Await.until(
                "it is dropped",
                () -> server.client().call("PUBLISH", "a", message).text().equals("0"));
        server.awaitInfo("client_output_buffer_limit_disconnections", 1);
    }

    @Test
    void announcesTheChosenClassesOfEvents() {
        check(subscriber, "PSUBSCRIBE *");
        server.check("""
                SET quiet v
                CONFIG SET notify-keyspace-events KEl
                SELECT 2
                SET quiet v
                RPUSH list a
                CONFIG SET notify-keyspace-events Egnm
                CONFIG GET notify-keyspace-events -> ["notify-keyspace-events", "gnEm"]
                SET k v EX 1
                MOVE k 3
                OBJECT ENCODING k
                GET k
                """);
        assertThat(drain())
                .containsExactly(
                        "pmessage * __keyspace@2__:list rpush",
                        "pmessage * __keyevent@2__:rpush list",
                        "pmessage * __keyevent@2__:new k",
                        "pmessage * __keyevent@2__:expire k",
                        "pmessage * __keyevent@3__:new k",
                        "pmessage * __keyevent@2__:move_from k",
                        "pmessage * __keyevent@3__:move_to k",
                        "pmessage * __keyevent@2__:keymiss k");
    }

    @Test
    void announcesAKeyThatExpiresInTheBackground() {
        server.check("CONFIG SET notify-keyspace-events Ex\nSET k v PX 5");
        check(subscriber, "SUBSCRIBE __keyevent@0__:expired");
        server.advanceMs(6);
        assertThat(subscriber.read().texts()).containsExactly("message", "__keyevent@0__:expired", "k");
    }

    private List<String> drain() {
        List<String> messages = new ArrayList<>();
        for (Value next = subscriber.call("PING"); next.items().size() > 2; next = subscriber.read()) {
            messages.add(String.join(" ", next.texts()));
        }
        return messages;
    }
}
