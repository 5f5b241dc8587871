package dev.kermes.raft.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kermes.server.config.Config;
import dev.kermes.server.config.ConfigReader;
import dev.kermes.server.log.Log;
import dev.kermes.server.net.BlockingTls;
import dev.kermes.testkit.Certificates;
import dev.kermes.testkit.ServerProcess;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Who gets a link. The listener answers each request with its own text. */
class LinksTest {
    private static final String SECRET = "0123456789abcdef";

    private final Address listener = new Address("127.0.0.1", ServerProcess.freePort());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Links> opened = new ArrayList<>();
    private final AtomicInteger served = new AtomicInteger();

    @TempDir
    Path folder;

    @AfterEach
    void close() throws IOException {
        for (Links links : opened) {
            links.close();
        }
        threads.shutdown();
    }

    @Test
    void bothEndsMustKnowTheSecret() throws IOException {
        listen(links(listener, SECRET, null));
        for (String wrong : List.of("", SECRET + "0")) {
            assertThatThrownBy(() -> echo(wrong, null)).hasMessageContaining("not have the same raft-secret");
        }
        assertThat(served).hasValue(0);
        assertThat(echo(SECRET, null)).isEqualTo("hello");
    }

    @Test
    void aMemberAnswersOnlyToItsOwnAddress() throws IOException {
        listen(links(new Address("127.0.0.1", 1), SECRET, null));
        assertThatThrownBy(() -> echo(SECRET, null)).hasMessageContaining("goes by 127.0.0.1:1");
    }

    @Test
    void withTlsBothEndsNeedTheAuthoritysCertificate() throws IOException {
        Certificates.make(folder, "root ca; sign member ca; root other; sign stranger other");
        listen(links(listener, SECRET, tls("member")));
        assertThatThrownBy(() -> echo(SECRET, tls("stranger"))).isInstanceOf(IOException.class);
        assertThatThrownBy(() -> echo(SECRET, null)).isInstanceOf(IOException.class);
        assertThatThrownBy(() -> echo("", tls("member"))).hasMessageContaining("raft-secret");
        assertThat(served).hasValue(0);
        assertThat(echo(SECRET, tls("member"))).isEqualTo("hello");
    }

    private BlockingTls tls(String name) throws IOException {
        String options = "--tls-ca-cert-file ca.crt --tls-cert-file %1$s.crt --tls-key-file %1$s.key --dir";
        List<String> words = new ArrayList<>(List.of(options.formatted(name).split(" ", -1)));
        words.add(folder.toString());
        Config config = ConfigReader.read(words);
        return new BlockingTls(config, config.raftTls);
    }

    private Links links(Address self, String secret, @Nullable BlockingTls tls) {
        Links links = new Links(self, secret, tls, 60_000, threads, new Log(line -> {}, InstantSource.system()));
        opened.add(links);
        return links;
    }

    private void listen(Links links) throws IOException {
        links.listen(new InetSocketAddress(listener.host(), listener.port() + Address.MEMBERS_ABOVE_PORT), link -> {
            served.incrementAndGet();
            link.send(Frame.Kind.REPLY, link.receive().text());
        });
    }

    private String echo(String secret, @Nullable BlockingTls tls) throws IOException {
        try (Link link = links(new Address("127.0.0.1", 2), secret, tls).dial(listener)) {
            return link.call(Frame.Kind.GREETING, "hello").text();
        }
    }
}
