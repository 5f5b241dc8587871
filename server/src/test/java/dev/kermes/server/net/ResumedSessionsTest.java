package dev.kermes.server.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kermes.protocol.tls.Credentials;
import dev.kermes.testkit.Await;
import dev.kermes.testkit.Certificates;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509TrustManager;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Java's TLS goes by the real clock, so an authority's expired twin stands for the passing of time. */
class ResumedSessionsTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
    void aSessionEndsWithTheAuthorityThatLetItIn(String protocol) throws GeneralSecurityException, IOException {
        Certificates.make(folder, "root ca; sign own ca; expire ca");
        X509TrustManager[] valid = Credentials.authorities(folder.resolve("ca.crt"), null);
        X509TrustManager[] expired = Credentials.authorities(folder.resolve("ca.old"), null);
        SSLContext context = SSLContext.getInstance(protocol);
        context.init(Credentials.identity(folder.resolve("own.crt"), folder.resolve("own.key"), ""), valid, null);

        assertThat(delivers(context, protocol, valid[0])).isTrue();
        assertThat(delivers(context, protocol, valid[0])).isTrue();
        assertThatThrownBy(() -> delivers(context, protocol, expired[0]))
                .hasMessageContaining("'CN=ca' is valid only from");
    }

    private static boolean delivers(SSLContext context, String protocol, X509TrustManager authorities) {
        long lastMs = System.currentTimeMillis();
        Await.until("the last session is in the past", () -> System.currentTimeMillis() > lastMs);
        SSLEngine calling = context.createSSLEngine("localhost", 1);
        calling.setUseClientMode(true);
        calling.setEnabledProtocols(new String[] {protocol});
        SSLEngine called = context.createSSLEngine();
        called.setUseClientMode(false);
        called.setNeedClientAuth(true);
        EmbeddedChannel client = new EmbeddedChannel(new SslHandler(calling));
        EmbeddedChannel server = new EmbeddedChannel(new SslHandler(called), new ResumedSessions(called, authorities));
        client.writeOutbound(Unpooled.wrappedBuffer(new byte[1]));
        while (!client.outboundMessages().isEmpty()) {
            pass(client, server);
            pass(server, client);
        }
        return server.releaseInbound();
    }

    private static void pass(EmbeddedChannel from, EmbeddedChannel to) {
        for (Object record = from.readOutbound(); record != null; record = from.readOutbound()) {
            to.writeInbound(record);
        }
    }
}
