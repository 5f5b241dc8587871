package dev.kermes.server.acl;

import static dev.kermes.server.TestServer.check;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.testkit.Client;
import dev.kermes.testkit.Client.Value;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AclCommandsTest {
    static final String HASH_OF_PW = "30c952fab122c3f9759f02a6d95c3758b246b4fee239957b2d4fee46e26170c4";
    static final String WRONG_PASSWORD = "-WRONGPASS invalid username-password pair or user is disabled.";

    @AutoClose
    private final TestServer server = new TestServer();

    @Test
    void aUserLogsInWithAnyOfItsPasswordsWhileItIsOn() {
        server.check("ACL SETUSER ann >one #" + HASH_OF_PW + " +acl|whoami");
        Client ann = server.connect();
        check(ann, "AUTH ann one -> " + WRONG_PASSWORD);
        server.check("ACL SETUSER ann on");
        check(ann, "AUTH ann one\nAUTH ann pw\nAUTH ann two -> " + WRONG_PASSWORD + "\nACL WHOAMI -> \"ann\"");
        server.check("ACL SETUSER ann <one");
        check(ann, "AUTH ann one -> " + WRONG_PASSWORD + "\nRESET\nACL WHOAMI -> \"default\"");
        check(ann, "HELLO 3 AUTH ann pw\nACL WHOAMI -> \"ann\"\nAUTH Ann pw -> " + WRONG_PASSWORD);
    }

    @Test
    void requirepassIsTheDefaultUsersPassword() {
        server.check("ACL SETUSER default >other\nCONFIG SET requirepass pw");
        assertThat(server.run("ACL LIST"))
                .isEqualTo("[\"user default on sanitize-payload #" + HASH_OF_PW + " ~* &* +@all\"]");
        server.check("ACL SETUSER default nopass\nCONFIG GET requirepass -> [\"requirepass\", \"\"]");
        check(server.connect(), "PING -> +PONG");
        server.check("ACL SETUSER default off");
        check(server.connect(), "PING -> -NOAUTH Authentication required.\nAUTH default x -> " + WRONG_PASSWORD);
    }

    @Test
    void aConfigSetThatFailsOrChangesNothingLeavesThePasswords() {
        server.check("ACL SETUSER default >pw");
        // There is no certificate for a TLS port.
        assertThat(server.run("CONFIG SET requirepass x tls-port 1")).startsWith("-ERR CONFIG SET failed");
        server.client().call("CONFIG", "SET", "requirepass", "");
        check(server.connect(), "PING -> -NOAUTH Authentication required.\nAUTH pw -> +OK");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            +nonesuch; Unknown command or category name in ACL
            -@nonesuch; Unknown command or category name in ACL
            -select|0; Unknown command or category name in ACL
            +config|nonesuch; Unknown command or category name in ACL
            +config|get|port; Allowing first-arg of a subcommand is not supported
            +select|; Syntax error
            +select|0 +@all; Syntax error
            ~a b; Syntax error
            %; Syntax error
            %~a; Syntax error
            %RR~a; Syntax error
            (on); Syntax error
            ("~a); Syntax error
            (~* ~a); Adding a pattern after the * pattern
            <none; The password you are trying to remove from the user does not exist
            '#ABC'; The password hash must be exactly 64 characters
            """)
    void aBadRuleChangesNothing(String rule, String reason) {
        server.check("ACL SETUSER ann on +get");
        String before = server.run("ACL LIST");
        for (String user : List.of("ann", "new")) {
            Value reply = server.client().call("ACL", "SETUSER", user, "off", ">pw", "+set", "~k", "&c", rule);
            assertThat(reply.toString()).startsWith("-ERR Error in ACL SETUSER modifier '" + rule + "': " + reason);
        }
        assertThat(server.run("ACL LIST")).isEqualTo(before);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            +GET +@Hash -get; resetchannels -@all +@hash -get
            +config|get +select|0 -config; resetchannels -@all +select|0 -config
            +get allcommands -keys; resetchannels +@all -keys
            %R; %R~ resetchannels -@all
            %R~a %W~b %w~a &x &x; ~a %W~b resetchannels &x -@all
            %R~* ~a %W~*; ~* resetchannels -@all
            allchannels (+get ~a ) ( &b); &* -@all (~a resetchannels -@all +get) (resetchannels &b -@all)
            on nopass ~a (+get) reset; resetchannels -@all
            -replicaof +cluster|nodes +debug|segfault; resetchannels -@all -replicaof +cluster|nodes +debug|segfault
            """)
    void listsTheRulesThatStillCount(String rules, String listed) {
        server.check("ACL SETUSER ann " + rules);
        assertThat(server.client().call("ACL", "LIST").texts()).contains("user ann off sanitize-payload " + listed);
    }

    @Test
    void describesAUser() {
        server.check("ACL SETUSER ann on >pw +get %R~a &c (+set ~b)\nHELLO 3\nACL GETUSER bob -> _");
        assertThat(server.run("ACL GETUSER ann").replace("\"", ""))
                .isEqualTo("%[flags, ~[on, sanitize-payload], passwords, [" + HASH_OF_PW + "], commands, -@all +get,"
                        + " keys, %R~a, channels, &c, selectors, [%[commands, -@all +set, keys, ~b, channels, ]]]");
    }

    @Test
    void namesMustSurviveTheAclFile() {
        for (String name : List.of("", "a b", "a\nuser", "a\0")) {
            assertThat(server.client().call("ACL", "SETUSER", name).toString()).startsWith("-ERR Usernames can't");
        }
        server.check("""
                ACL SETUSER zoe
                ACL SETUSER ann
                ACL USERS -> ["ann", "default", "zoe"]
                ACL DELUSER ann default -> -ERR The 'default' user cannot be removed
                ACL DELUSER ann bob ann -> :1
                """);
    }

    @Test
    void makesPasswordsAndNamesCategories() {
        assertThat(server.run("ACL GENPASS")).matches("\"[0-9a-f]{64}\"").isNotEqualTo(server.run("ACL GENPASS"));
        assertThat(server.run("ACL GENPASS 9")).matches("\"[0-9a-f]{3}\"");
        assertThat(server.run("ACL GENPASS 4097")).startsWith("-ERR ACL GENPASS argument must be");
        assertThat(server.client().call("ACL", "CAT", "Dangerous").texts())
                .contains("keys", "config|set")
                .doesNotContain("get");
        server.check("ACL CAT all -> -ERR Unknown category 'all'");
    }

    @Test
    void logsDenialsAndCountsLikeOnesTogether() {
        server.check("ACL SETUSER ann on nopass +get +multi +publish");
        Client ann = server.connect();
        List.of("AUTH bob secret", "AUTH ann x", "GET k", "PUBLISH c m").forEach(ann::run);
        server.advanceMs(1500);
        List.of("GET k", "MULTI", "DEL k").forEach(ann::run);
        assertThat(server.client().call("ACL", "LOG").items())
                .map(entry -> String.join(" ", entry.texts())
                        .replaceAll("client-info .* (cmd=\\S+).* (entry-id .).*", "$1 $2"))
                .containsExactly(
                        "count 1 reason command context multi object del username ann age-seconds 0 cmd=del entry-id 3",
                        "count 2 reason key context toplevel object k username ann age-seconds 0 cmd=get entry-id 1",
                        "count 1 reason channel context toplevel object c username ann age-seconds 1.5 cmd=publish entry-id 2",
                        "count 1 reason auth context toplevel object AUTH username bob age-seconds 1.5 cmd=auth entry-id 0");
        assertThat(List.of("auth", "cmd", "key", "channel"))
                .map(kind -> server.client().info("acl_access_denied_" + kind))
                .containsExactly("1", "1", "2", "1");
    }

    @Test
    void theLogStaysSmall() {
        server.check("CONFIG SET acllog-max-len 2\nACL SETUSER ann on nopass +get");
        Client ann = server.connect();
        List.of("AUTH ann x", "GET a", "GET b").forEach(ann::run);
        ann.call("GET", "k".repeat(1 << 20));
        assertThat(server.client().call("ACL", "LOG").items())
                .map(entry -> entry.texts().get(7).length())
                .containsExactly(4096, 1);
        server.check("ACL LOG -1 -> []\nACL LOG RESET\nACL LOG -> []");
    }

    @Test
    void rulesOnWhatOnlyOtherServersHaveAreKeptAndGrantNothing() {
        String rules = "+@all -@search +json.get -ft.info -cluster|flushslot -@bloom";
        server.check("ACL SETUSER ann ~* " + rules + "\nACL SETUSER bob +@json +ft.search %RW");
        assertThat(server.run("ACL LIST")).contains(rules);
        assertThat(server.run("ACL DRYRUN ann BF.ADD k v")).contains("no permissions");
        assertThat(server.run("ACL DRYRUN bob GET k")).contains("no permissions");
        assertThat(server.run("ACL SETUSER ann -jsn.get")).contains("Unknown command");
    }
}
