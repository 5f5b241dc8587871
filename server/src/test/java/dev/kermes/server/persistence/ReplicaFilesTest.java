package dev.kermes.server.persistence;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.testkit.Await;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Random writes of every kind go down a chain of replicas, and into their files. */
class ReplicaFilesTest {
    @Test
    void aChainAndItsFilesEndUpWithThePrimarysData(@TempDir Path a, @TempDir Path b, @TempDir Path c) {
        String digest;
        try (TestServer primary = start(a, "");
                TestServer middle = start(b, " --appendonly yes");
                TestServer last = start(c, " --save 1000 1")) {
            RandomWrites writes = new RandomWrites(primary, 1);
            writes.fill();
            primary.client()
                    .call("FUNCTION", "LOAD", "#!lua name=l\nredis.register_function('f', function() return 7 end)");
            middle.check("SET old 1\nBGREWRITEAOF\nREPLICAOF 127.0.0.1 " + primary.port());
            writes.steps(200);
            middle.awaitInfo("master_link_status", "up");
            last.check("REPLICAOF 127.0.0.1 " + middle.port());
            last.awaitInfo("master_link_status", "up");
            for (TestServer cut : new TestServer[] {middle, last}) {
                writes.steps(200);
                cut.check("CLIENT KILL TYPE master -> :1");
                writes.steps(50);
                cut.awaitInfo("master_link_status", "up");
            }
            primary.check("CLIENT PAUSE 1000000 WRITE");
            last.awaitInfo("slave_repl_offset", primary.client().info("master_repl_offset"));
            digest = primary.run("DEBUG DIGEST");
            middle.check("DEBUG DIGEST -> " + digest);
            last.check("DEBUG DIGEST -> " + digest);
            assertThat(primary.client().info("sync_full") + middle.client().info("sync_full"))
                    .isEqualTo("11");
            Await.until("the copy is saved", () -> last.log().contains("DB saved on disk"));
        }
        try (TestServer middle = start(b, " --appendonly yes");
                TestServer last = start(c, "")) {
            middle.check("DEBUG DIGEST -> " + digest + "\nFCALL f 0 -> :7");
            last.check("DEBUG DIGEST -> " + digest + "\nFCALL f 0 -> :7");
        }
    }

    private static TestServer start(Path folder, String options) {
        String usual = " --repl-diskless-sync-delay 0 --repl-backlog-size 64mb --shutdown-timeout 0";
        return new TestServer(("--dir " + folder + usual + options).split(" ", -1));
    }
}
