package dev.kermes.dist;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.kermes.testkit.Outcome;
import dev.kermes.testkit.Programs;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Servers in a network namespace that has nothing but loopback, where a test may add addresses and cut the line. */
@EnabledOnOs(OS.LINUX)
class OwnNetworkIT {
    /** The deadline of {@code await} only ends a hang. */
    private static final String FUNCTIONS = """
            set -e
            ip link set lo up
            trap 'kill -9 $started 2>/dev/null; wait' EXIT
            serve() {
                port=$1; shift; mkdir $port
                "$SERVER" --port $port --dir $port --unixsocket s --save '' --appendonly no "$@" >$port/log &
                started="$started $!"
            }
            on() { port=$1; shift; redis-cli -s $port/s "$@" 2>&1; }
            await() {
                text=$1; shift
                for i in $(seq 1000); do "$@" | grep -q "$text" && return; sleep 0.05; done
                echo "Gave up waiting for $text in $*"; exit 1
            }
            """;

    @TempDir
    Path folder;

    @BeforeAll
    static void findNamespaces() {
        Programs.require("redis-cli");
        Outcome trial = Outcome.of("", "sh", "-c", "unshare -rn ip link set lo up");
        assumeTrue(trial.status() == 0, "This user cannot make a network namespace: " + trial.err());
    }

    @Test
    void aServerWithOnlyLoopbackStartsInSilence() {
        assertThat(run("serve 7001; await PONG on 7001 PING")).isEqualTo(new Outcome(0, "", ""));
    }

    /** Each server has a client, and a link to a primary that has stopped, on which it has nothing more to send. */
    @Test
    void keepaliveFindsPeersThatAreGoneWithoutAWord() {
        Programs.require("redis-server");
        Outcome outcome = run("""
                mkdir 7000; redis-server --port 7000 --dir 7000 --unixsocket s >/dev/null &
                primary=$! started=$!
                await PONG on 7000 PING
                kill -STOP $primary
                patient="--tcp-keepalive 1 --repl-timeout 9999 --replicaof 127.0.0.1 7000"
                serve 7001 $patient; serve 7002 $patient --transport epoll; serve 7003 $patient --transport nio
                for number in 7001 7002 7003; do
                    await handshake on $number ROLE
                    redis-cli -p $number SUBSCRIBE news >/dev/null 2>&1 &
                    started="$started $!"
                    await pubsub_clients:1 on $number INFO
                done
                await '^0$' sh -c "ss -Htn | awk '\\$3 > 0' | wc -l"
                ip link set lo down
                for number in 7001 7002 7003; do
                    await pubsub_clients:0 on $number INFO
                    await 'Cannot sync with MASTER' cat $number/log
                done
                echo found""");
        assertThat(outcome.out()).as(outcome.err()).isEqualTo("found\n");
    }

    @Test
    void protectedModeKeepsOtherMachinesOffTheBus() {
        Outcome outcome = run("""
                        ip address add 192.0.2.77 dev lo
                        serve 7001 --cluster-enabled yes --bind 0.0.0.0
                        serve 7002 --cluster-enabled yes --bind 0.0.0.0 --protected-mode no
                        await PONG on 7001 PING; await PONG on 7002 PING
                        meet() { on 7002 CLUSTER MEET $1 7001 >/dev/null; on 7001 CLUSTER INFO; }
                        meet 192.0.2.77 >/dev/null
                        await 'link from 192.0.2.77:.*protected mode' cat 7001/log
                        on 7001 CLUSTER NODES | wc -l
                        on 7001 CONFIG SET protected-mode no
                        await known_nodes:2 meet 192.0.2.77
                        on 7001 CONFIG SET protected-mode yes requirepass secret
                        serve 7003 --cluster-enabled yes --bind 0.0.0.0 --requirepass secret
                        export REDISCLI_AUTH=secret
                        await OK on 7003 CLUSTER MEET 192.0.2.77 7001
                        await ':7003@.*master.* connected' on 7001 CLUSTER NODES""");
        assertThat(outcome.out()).as(outcome.err()).isEqualTo("1\nOK\nOK\n");
    }

    private Outcome run(String script) {
        ProcessBuilder builder = new ProcessBuilder("unshare", "-rn", "sh", "-c", FUNCTIONS + script);
        builder.environment().put("SERVER", Packaged.program("kermes-server"));
        return Outcome.of("", builder.directory(folder.toFile()));
    }
}
