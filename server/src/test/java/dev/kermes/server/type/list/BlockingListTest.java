package dev.kermes.server.type.list;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.testkit.Client;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BlockingListTest {
    @AutoClose
    private final TestServer server = new TestServer();

    @Test
    void servesTheFirstToComeFirst() {
        Client first = block("BRPOP other q 0");
        Client second = block("BLMPOP 0 1 q LEFT COUNT 2");
        Client third = block("BLMOVE q done LEFT RIGHT 0");
        Client fourth = block("BLPOP q done 0");
        server.check("RPUSH q a b c d -> :4");
        assertThat(first.read()).hasToString("[\"q\", \"d\"]");
        assertThat(second.read()).hasToString("[\"q\", [\"a\", \"b\"]]");
        assertThat(third.read()).hasToString("\"c\"");
        assertThat(fourth.read()).hasToString("[\"done\", \"c\"]");
        server.check("DBSIZE -> :0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"BLPOP q 1.5", "BRPOPLPUSH q r 1.5", "BLMPOP 1.5 1 q LEFT"})
    void timesOutAtTheDeadline(String command) {
        Client client = block(command);
        server.advanceMs(1499);
        server.check("PING");
        assertThat(server.client().info("blocked_clients")).isEqualTo("1");
        server.advanceMs(2);
        server.check("PING");
        assertThat(client.read()).hasToString("nil-array");
    }

    @Test
    void aClientThatLeavesTakesNothing() {
        Client gone = block("BLPOP q 0");
        Client next = block("BLPOP q 0");
        gone.close();
        server.awaitInfo("blocked_clients", 1);
        server.check("RPUSH q a b");
        assertThat(next.read()).hasToString("[\"q\", \"a\"]");
        server.check("LRANGE q 0 -1 -> [\"b\"]");
    }

    @Test
    void aTransactionNeitherWaitsNorIsInterrupted() {
        Client client = block("BLPOP q 0");
        server.check("""
                MULTI
                BLPOP none 0
                BLMOVE none q LEFT LEFT 0
                RPUSH q early
                DEL q
                RPUSH q late
                LLEN q
                EXEC -> [nil-array, nil, :1, :1, :1, :1]
                """);
        assertThat(client.read()).hasToString("[\"q\", \"late\"]");
    }

    @Test
    void anotherClientCanEndTheWait() {
        Client client = server.connect();
        String id = client.call("CLIENT", "ID").text();
        block(client, "BLPOP q 0");
        server.check("CLIENT UNBLOCK " + id + " -> :1");
        assertThat(client.read()).hasToString("nil-array");
        block(client, "BLPOP q 0");
        server.check("CLIENT UNBLOCK " + id + " ERROR -> :1");
        assertThat(client.read()).hasToString("-UNBLOCKED client unblocked via CLIENT UNBLOCK");
        server.check("CLIENT UNBLOCK " + id + " -> :0");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SET q text\nRPUSH from 1\nRENAME from q",
                "SADD from 1\nSORT from STORE q",
                "RPUSH from 1\nCOPY from q",
                "SELECT 1\nRPUSH q 1\nMOVE q 0",
                "SELECT 1\nRPUSH q 1\nSWAPDB 0 1"
            })
    void wakesHoweverTheListArrives(String script) {
        Client client = block("BLPOP q 0");
        server.check(script);
        assertThat(client.read()).hasToString("[\"q\", \"1\"]");
    }

    @Test
    void aMoveToTheWrongTypeLeavesTheElementForTheNext() {
        server.check("SET s text");
        Client mover = block("BRPOPLPUSH q s 0");
        Client next = block("BLPOP q 0");
        server.check("RPUSH q a");
        assertThat(mover.read()).hasToString(TestServer.WRONG_TYPE);
        assertThat(next.read()).hasToString("[\"q\", \"a\"]");
    }

    private Client block(String command) {
        return block(server.connect(), command);
    }

    private Client block(Client client, String command) {
        int before = Integer.parseInt(server.client().info("blocked_clients"));
        client.send((Object[]) command.split(" ", -1)).flush();
        server.awaitInfo("blocked_clients", before + 1);
        return client;
    }
}
