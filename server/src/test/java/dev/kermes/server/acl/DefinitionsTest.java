package dev.kermes.server.acl;

import static dev.kermes.server.TestServer.check;
import static dev.kermes.server.acl.AclCommandsTest.HASH_OF_PW;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kermes.server.TestServer;
import dev.kermes.server.config.BadSetting;
import dev.kermes.server.config.ConfigReader;
import dev.kermes.testkit.Client;
import dev.kermes.testkit.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DefinitionsTest {
    private static final String NO_AUTH = "PING -> -NOAUTH Authentication required.";

    @TempDir
    private Path folder;

    private Path file() {
        return folder.resolve("users.acl");
    }

    private TestServer withFile(String text, String... options) throws IOException {
        Files.writeString(file(), text);
        return new TestServer(
                Stream.concat(Stream.of("--dir", "" + folder, "--aclfile", "users.acl"), Stream.of(options))
                        .toArray(String[]::new));
    }

    private static TestServer withConfig(Path config) {
        return new TestServer(ConfigReader.read(List.of(config.toString())), 1L << 30);
    }

    /** Patterns with all that a file could take for syntax. */
    private static List<String> addOddUsers(Client client) {
        String utf8 = "\303\205\302\205";
        assertThat(client.call(
                        "ACL",
                        "SETUSER",
                        "#" + utf8,
                        "on",
                        ">a b",
                        "~\"'\\" + utf8,
                        "~(a",
                        "&b)",
                        "+select|" + utf8,
                        "(\"~a)\" \"%R~'\\\"\" &\\ +get)"))
                .hasToString("+OK");
        return client.call("ACL", "LIST").texts();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "user ann on >pw (+get ~a)\n",
                "\uFEFFuser ann on >pw (+get ~a)\r\n\r\n",
                "\n# People\n  USER\tann  ON >pw ( +GET\t~a )  "
            })
    void readsAFileAsPeopleSaveIt(String text) throws IOException {
        try (TestServer server = withFile(text)) {
            assertThat(server.client().call("ACL", "LIST").texts())
                    .containsExactly(
                            "user ann on sanitize-payload #" + HASH_OF_PW
                                    + " resetchannels -@all (~a resetchannels -@all +get)",
                            "user default on nopass sanitize-payload ~* &* +@all");
        }
    }

    @Test
    void whatIsSavedLoadsTheSameHereAndLoadsInRedis() throws IOException {
        try (TestServer server = withFile("")) {
            List<String> users = addOddUsers(server.client());
            server.check("ACL SAVE\nACL SETUSER unsaved\nACL LOAD");
            assertThat(server.client().call("ACL", "LIST").texts()).isEqualTo(users);
        }
        assertThat(folder.toFile().list()).containsExactly("users.acl");
        try (ServerProcess redis = ServerProcess.redis(folder, "--aclfile", "users.acl");
                Client client = redis.connect()) {
            assertThat(client.call("ACL", "USERS").items()).hasSize(2);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            user bob on hunter2; :2: Syntax error.
            user bob <hunter2; :2: The password you are trying to remove from the user does not exist.
            user bob (>hunter2; :2: Unmatched parenthesis in selector definition.
            user bob >hunter2 +gett; :2: Error in applying operation '+gett': Unknown command
            hunter2; :2: should start with user keyword
            user ann >hunter2; :2: Duplicate user 'ann' found
            """)
    void aFaultyFileChangesNothingAndShowsNoPassword(String line, String fault) throws IOException {
        String text = "user ann off\n" + line;
        try (TestServer server = withFile("user ann on nopass")) {
            Files.writeString(file(), text);
            assertThat(server.run("ACL LOAD")).contains("users.acl" + fault).doesNotContain("hunter2");
            server.check("AUTH ann any");
        }
        assertThatThrownBy(() -> withFile(text))
                .isInstanceOf(BadSetting.class)
                .hasMessageContaining(fault)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void loadingKeepsTheClientsOfUsersThatStay() throws IOException {
        try (TestServer server = withFile("user ann on nopass +ping\nuser bob on nopass")) {
            Client ann = server.connect();
            Client bob = server.connect();
            check(ann, "AUTH ann any");
            check(bob, "AUTH bob any");
            Files.writeString(file(), "user ann on nopass +echo");
            server.check("ACL LOAD");
            check(ann, "ECHO hi\nPING -> -NOPERM User ann has no permissions to run the 'ping' command");
            assertThat(bob.awaitClose()).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"user ann", "user default on nopass +@all"})
    void aFileDoesNotSwitchRequirepassOff(String text) throws IOException {
        try (TestServer server = withFile(text, "--requirepass", "pw")) {
            server.check(NO_AUTH + "\nAUTH pw\nACL LOAD");
            check(server.connect(), NO_AUTH);
        }
    }

    @Test
    void usersAreDefinedInOnePlace() {
        assertThatThrownBy(() -> withFile("", "--user", "ann")).hasMessageContaining("an aclfile is set");
        assertThatThrownBy(() -> new TestServer("--user", "ann", "--user", "ann"))
                .hasMessageContaining("Duplicate user");
        assertThatThrownBy(() -> new TestServer("--aclfile", "" + folder.resolve("absent.acl")))
                .hasMessageContaining("absent.acl");
    }

    @Test
    void configRewriteWritesTheUsersBack() throws IOException {
        Path config = folder.resolve("redis.conf");
        Files.writeString(config, """
                port 0
                bind 127.0.0.1
                appendonly no
                save ""
                user ann on ">hunter 2" (+get ~a)
                user bob on
                """);
        List<String> users;
        try (TestServer server = withConfig(config)) {
            server.check("ACL DELUSER bob");
            users = addOddUsers(server.client());
            server.check("CONFIG REWRITE");
        }
        assertThat(Files.readString(config)).doesNotContain("hunter", "bob", "user default");
        try (TestServer server = withConfig(config)) {
            assertThat(server.client().call("ACL", "LIST").texts()).isEqualTo(users);
            server.check("ACL SETUSER default >pw -keys\nCONFIG REWRITE");
        }
        try (TestServer server = withConfig(config)) {
            server.check(NO_AUTH + "\nAUTH pw");
            assertThat(server.run("KEYS *")).startsWith("-NOPERM");
        }
    }
}
