package dev.kermes.server.net;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.DecoderException;
import io.netty.util.ReferenceCountUtil;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import javax.net.ssl.X509TrustManager;

/** Checks the certificate of a client that resumes a session, as Java does not: it may have expired meanwhile. */
final class ResumedSessions extends ChannelInboundHandlerAdapter {
    private final SSLEngine engine;
    private final X509TrustManager authorities;
    private final long acceptedMs = System.currentTimeMillis();

    ResumedSessions(SSLEngine engine, X509TrustManager authorities) {
        this.engine = engine;
        this.authorities = authorities;
    }

    /** The first bytes that come through mean that the handshake is over. */
    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        try {
            check(engine.getSession());
        } catch (CertificateException e) {
            ReferenceCountUtil.release(message);
            engine.getSession().invalidate();
            context.fireExceptionCaught(new DecoderException(e.getMessage(), e));
            return;
        }
        context.pipeline().remove(this);
        context.fireChannelRead(message);
    }

    private void check(SSLSession session) throws CertificateException {
        try {
            if (session.getCreationTime() < acceptedMs) {
                X509Certificate[] chain = Arrays.stream(session.getPeerCertificates())
                        .map(X509Certificate.class::cast)
                        .toArray(X509Certificate[]::new);
                authorities.checkClientTrusted(chain, chain[0].getPublicKey().getAlgorithm());
            }
        } catch (SSLPeerUnverifiedException anonymous) {
            // It was let in with no certificate, and a change of tls-auth-clients ends all sessions.
        }
    }
}
