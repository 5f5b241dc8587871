package dev.kermes.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.Await;
import dev.kermes.testkit.ServerProcess;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;

/** The prompt, through a real terminal. */
class ShellPromptIT extends ShellFixture {
    @Test
    void showsItsStateAndHoldsBackALostTransaction() {
        try (ShellScreen screen = prompt("")) {
            screen.type("select 2\nmulti\nset a 1\n").awaitEnd("QUEUED\n" + address() + "[2](TX)>");
            cutOtherClients();
            screen.awaitEnd("not connected>").type("set b 1\nexec\n").await("None of its commands ran");
            screen.type("2 incr n\n").awaitEnd("(integer) 1\n(integer) 2\n" + address() + "[2]>");
            assertThat(keys()).containsExactly("2:n");
            screen.type("debug sleep 0.5\n").await("s)\n");
            screen.type("connect 127.0.0.1 " + ServerProcess.freePort() + "\n").awaitEnd("refused\nnot connected>");
            screen.type("clear\nconnect 127.0.0.1 " + server.port() + "\n").awaitEnd("[2]>");
            assertThat(screen.text()).doesNotContain("select");
            screen.press("C-d").await("status 0");
        }
    }

    @Test
    void hintsHighlightsAndSuggests() {
        try (ShellScreen screen = prompt("")) {
            screen.type("help geodist\n").await("group: geo");
            screen.type("set k ").await("set k value [NX|XX");
            assertThat(screen.textWithStyles()).contains("\033[34mset", "\033[90mvalue");
            screen.type("v ex 9 get ").await("get [NX|XX").type("\n").await("ex 9 get\n(nil)");
            screen.type("gte k\n").await("Did you mean GET?");
            screen.type("geodist ").awaitEnd("key member1 member2 [M|KM|FT|MI]");
            screen.press("C-c").awaitEnd(">").type(":set nohints\nget ").awaitEnd("> get");
        }
    }

    @Test
    void usesNoColourWhenAskedNotTo() {
        try (ShellScreen screen = new ShellScreen(this, "NO_COLOR=1 cli")) {
            screen.awaitEnd(">").type("set \"a\" ").await("value");
            screen.type("b e\t").await("exat");
            assertThat(screen.textWithStyles()).doesNotContainPattern("\033\\[(3[0-8]|4[0-8]|9\\d|10\\d)");
        }
    }

    @Test
    void completesCommandsOptionsSettingsAndKeys() {
        redis.call("MSET", "my [key]", "found", "binary\377", "too");
        try (ShellScreen screen = prompt("")) {
            screen.type("conf\tg\tmaxmemory-pol\t")
                    .await("config get maxmemory-policy")
                    .type("\n")
                    .await("noeviction");
            screen.type("STRL\tbin\t")
                    .await("STRLEN \"binary\\xff\"")
                    .type("\n")
                    .await("(integer) 3");
            screen.type("multi\ngetex \"my [\tpers\t").await("getex \"my [key]\" persist");
            screen.type("\nexec\n").await("1) \"found\"\n" + address() + ">");
            assertThat(redis.call("INFO", "commandstats").text())
                    .contains("cmdstat_scan")
                    .doesNotContain("cmdstat_keys");
        }
    }

    @Test
    void doesNotGuessAKeyFromPartOfALargeDatabase() {
        redis.run("DEBUG POPULATE 200000");
        try (ShellScreen screen = prompt("")) {
            screen.type("get k\t").await("…").await("> get k\n");
            assertThat(redis.info("cmdstat_scan")).startsWith("calls=1,");
        }
    }

    @Test
    void treatsTextAsText() {
        redis.call("SET", "hostile", "\033]0;title\007\302\233\377");
        try (ShellScreen screen = prompt("")) {
            screen.type("rpush l é木x").press("BSpace").type(" !! a\\b !rpush\n").await("(integer) 4");
            screen.type("lrange l 0 -1\n").await("1) \"é木\"\n2) \"!!\"\n3) \"a\\\\b\"\n4) \"!rpush\"");
            screen.type("get hostile\n").await("\"\\x1b]0;title\\a\\xc2\\x9b\\xff\"");
            screen.type("eval \"return {err='BAD \\x1b[2J'}\" 0\n").await("(error) BAD \\x1b[2J");
        }
    }

    @Test
    void holdsBackATransactionWithALineThatCannotBeRead() {
        try (ShellScreen screen = prompt("")) {
            screen.type("multi\nset a 1\n0 incr n\n").await("Invalid repeat count");
            screen.type("exec\n").await("None of its commands ran");
            screen.type("set b 1\necho done\n").await("\"done\"");
            assertThat(keys()).containsExactly("0:b");
        }
    }

    @Test
    void takesLongAndMultiLinePastes() {
        try (ShellScreen screen = prompt("")) {
            screen.type("set long " + "x".repeat(50_000) + "\nstrlen long\n").await("(integer) 50000");
            screen.paste("set a \"one\ntwo\"\n\n\tset b 2\nselect 99\nset c 3\n")
                    .press("Enter");
            screen.await("The rest of the paste (1 line) was not run.");
            assertThat(keys()).containsExactlyInAnyOrder("0:long", "0:a", "0:b");
            assertThat(redis.call("GET", "a").text()).isEqualTo("one\ntwo");
        }
    }

    @Test
    void asksBeforeWhatCannotBeUndone() {
        redis.run("SET k v");
        try (ShellScreen screen = prompt("")) {
            screen.type("flushall\n")
                    .awaitEnd("every database of " + address() + "? [y/N]")
                    .type("\n")
                    .await("Not sent");
            screen.type("2 FlushDB async\n").await("in database 0").press("C-c").awaitEnd(">");
            assertThat(keys()).containsExactly("0:k");
            screen.type("flushdb\ny\n").await("OK");
            assertThat(keys()).isEmpty();
            screen.type("shutdown nosave\n")
                    .await("Stop the server")
                    .type("yes\n")
                    .awaitEnd("not connected>");
        }
    }

    @Test
    void listensAboveALivePromptAndComesBackAsItWas() {
        redis.run("ACL SETUSER ops on >pw ~* &* +@all");
        String home = address() + "[3]>";
        try (ShellScreen screen = prompt("--user ops --pass pw -n 3")) {
            screen.type("subscribe a\n")
                    .awaitEnd("(subscribed mode)>")
                    .type("subscribe b")
                    .await("> subscribe b");
            redis.run("PUBLISH a first");
            screen.await("3) \"first\"\n" + address() + "[3](subscribed mode)> subscribe b");
            screen.type("\nunsubscribe\n").awaitEnd("(integer) 0\n" + home);
            screen.type("psubscribe *\n")
                    .awaitEnd("(subscribed mode)>")
                    .press("C-c")
                    .awaitEnd(home);
            screen.type("monitor\n").awaitEnd("(monitoring)>");
            redis.run("ECHO seen");
            screen.await("\"ECHO\" \"seen\"").press("C-c").awaitEnd(home).type("blpop jobs 0\n");
            Await.until("it blocks", () -> redis.info("blocked_clients").equals("1"));
            screen.press("C-c").awaitEnd("Interrupted.\n" + home);
            screen.type("set half typed").await("half typed").press("C-c").awaitEnd(home);
            screen.type("set k v\nacl whoami\n").await("\"ops\"");
            assertThat(keys()).containsExactly("3:k");
        }
    }

    @Test
    void remembersLinesButNoPassword() throws Exception {
        try (ShellScreen screen = prompt("")) {
            screen.type("""
                    set author "a\\\\b"
                    auth hunter2
                    2 "AUTH" default hunter2
                    auth "hunter2
                    au"th" 'hunter2'x
                    auht hunter2
                    hunter2
                    hello 2 auth default hunter2
                    hello 2 auht default hunter2
                    acl setuser ops >hunter2
                    config set requirpass hunter2
                    config set masterauth hunter2
                    config set maxclients 99
                    exit
                    """).await("status 0");
        }
        assertThat(read(".kermes_history")).isEqualTo("set author \"a\\\\b\"\nconfig set maxclients 99\n");
        assertThat(Files.getPosixFilePermissions(folder.resolve(".kermes_history")))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
        try (ShellScreen screen = prompt("")) {
            screen.press("C-r").await("search").type("autho").await("> set author \"a\\\\b\"");
        }
    }

    @Test
    void formatsByWhetherOutputAloneIsATerminal() {
        try (ShellScreen screen = new ShellScreen(this, "echo 'INCR n' | cli; cli INCR n | cat; cli > replies")) {
            screen.awaitEnd("(integer) 1\n2\n" + address() + ">")
                    .type("incr n\nexit\n")
                    .await("status 0");
            assertThat(read("replies")).isEqualTo("3\n");
        }
    }

    @Test
    void hidesAPasswordThatItAsksFor() {
        redis.call("CONFIG", "SET", "requirepass", "a\\b!!");
        try (ShellScreen screen = new ShellScreen(this, "cli --askpass PING")) {
            screen.await("password:").type("a\\b!!\n").await("password: *****\nPONG");
        }
    }

    private ShellScreen prompt(String options) {
        return new ShellScreen(this, "cli " + options).awaitEnd(">");
    }

    private String address() {
        return "127.0.0.1:" + server.port();
    }
}
