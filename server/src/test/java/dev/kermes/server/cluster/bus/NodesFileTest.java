package dev.kermes.server.cluster.bus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kermes.server.config.ConfigFiles;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class NodesFileTest {
    private static final String REDIS_70 = ids("""
            <b> 10.0.0.2:7001@17001,two.example slave,nofailover <a> 0 1700000000000 3 connected
            <a> 10.0.0.1:7000@17000 myself,master - 0 0 3 connected 0-99 200 [5->-<c>] [300-<-<c>]
            <c> ::1:7002@17002, master,fail - 1700000000000 1700000000000 7 disconnected 201-16383
            <d> :0@0 master,noaddr - 0 0 0 disconnected
            vars currentEpoch 8 lastVoteEpoch 6
            """);
    private static final String WRITTEN = ids("""
            <a> 10.0.0.1:7000@17000 myself,master - 0 0 3 connected 0-99 200 [5->-<c>] [300-<-<c>]
            <b> 10.0.0.2:7001@17001,two.example slave,nofailover <a> 0 0 3 disconnected
            <c> ::1:7002@17002 master,fail - 0 0 7 disconnected 201-16383
            <d> :0@0 master,noaddr - 0 0 0 disconnected
            vars currentEpoch 8 lastVoteEpoch 6
            """);
    private static final String REDIS_74 = REDIS_70.replace("@17000", ids("@17000,,tls-port=0,shard-id=<e>"))
            .replace("two.example", ids("two.example,tls-port=8001,nodename=two,shard-id=<e>"));

    @Test
    void readsRedis70() throws IOException {
        assertThat(rewritten(REDIS_70)).isEqualTo(WRITTEN);
    }

    @Test
    void keepsWhatRedis74AddsWhereRedis70SkipsIt() throws IOException {
        String expected = WRITTEN + ids("vars <a> shard-id=<e>\nvars <b> tls-port=8001,nodename=two\n");
        assertThat(rewritten(REDIS_74)).isEqualTo(expected);
        assertThat(rewritten(expected)).isEqualTo(expected);
    }

    @Test
    void aNamedPortOutlastsAChangeOfTlsCluster() throws IOException {
        ClusterView view = new NodesFileReader(true, 1).read(REDIS_74);
        assertThat(view.known(ids("<b>")).ports()).isEqualTo(new Ports(7001, 8001, 17_001));
        assertThat(NodesFile.text(view, true)).contains("10.0.0.2:8001@17001", "tcp-port=7001");
    }

    @Test
    void readsTheFileAsAnEditorLeavesIt() throws IOException {
        String edited = "\r\n" + REDIS_70.replace("\n", " \r\n \t\r\n").replace(" - ", "\t-  ");
        assertThat(rewritten(edited.strip())).isEqualTo(WRITTEN);
        assertThat(rewritten(REDIS_70.toUpperCase(Locale.ROOT))).isEqualToIgnoringCase(WRITTEN);
        assertThat(NodesFileReader.isEmpty(ConfigFiles.BYTE_ORDER_MARK + "\r\n"))
                .isTrue();
    }

    @Test
    void theCurrentEpochIsNeverBehindANode() throws IOException {
        assertThat(rewritten(REDIS_70.replace("currentEpoch 8", "currentEpoch 1")))
                .contains("currentEpoch 7 ");
    }

    @Test
    void damageIsRefusedWithItsLineAndCause() {
        for (List<String> damage : List.of(
                List.of(" 3 connected\n", "\n", "line 1: a node needs 8 fields, and there are 6"),
                List.of("<d> :0", "d\u001b :0", "line 4: 'd\\x1b' is not an id"),
                List.of("<d> :0", "<c> :0", "line 4: the node <c> is listed twice"),
                List.of(":7001@", ":70010@", "line 1: '70010' is not a port"),
                List.of("10.0.0.1:7000", "10.0.0.1", "line 2: '10.0.0.1@17000' is not an address"),
                List.of("master,fail", "master,fial", "line 3: 'fial' is not a flag"),
                List.of("master,fail", "myself,master", "line 3: a second node is myself"),
                List.of("myself,", "", "line 5: no node has the flag myself"),
                List.of("nofailover <a>", "nofailover <e>", "line 1: the node <e> has no line of its own"),
                List.of("201-16383", "201-16384", "line 3: '16384' is not a slot"),
                List.of("201-16383", "201-16", "line 3: '201-16' is not a range of slots"),
                List.of("201-16383", "200-16383", "line 3: slot 200 is assigned twice"),
                List.of("Epoch 6", "Epoch -6", "line 5: '-6' is not an epoch"),
                List.of(" lastVoteEpoch 6", "", "line 5: the file ends without currentEpoch and lastVoteEpoch"))) {
            assertThatThrownBy(() -> rewritten(REDIS_70.replace(ids(damage.get(0)), ids(damage.get(1)))))
                    .isInstanceOf(IOException.class)
                    .hasMessage(ids(damage.get(2)));
        }
    }

    @Test
    void anyTextIsRefusedOrComesBackTheSame() throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        String alphabet = " \n,=:@-[]<>09a\0\u00e9";
        int accepted = 0;
        for (int i = 0; i < 2000; i++) {
            int at = random.nextInt(REDIS_74.length());
            String text = new StringBuilder(REDIS_74)
                    .replace(at, at + random.nextInt(4), "" + alphabet.charAt(random.nextInt(alphabet.length())))
                    .toString();
            String written;
            try {
                written = rewritten(text);
            } catch (IOException e) {
                assertThat(e).hasMessageMatching("line \\d+: \\P{Cc}+");
                continue;
            }
            accepted++;
            assertThat(rewritten(written)).isEqualTo(written);
        }
        assertThat(accepted).isBetween(40, 1000);
    }

    private static String rewritten(String text) throws IOException {
        return NodesFile.text(new NodesFileReader(false, 1).read(text), false);
    }

    private static String ids(String text) {
        return text.replaceAll("<([a-e])>", "$1".repeat(NodeNames.ID_LENGTH));
    }
}
