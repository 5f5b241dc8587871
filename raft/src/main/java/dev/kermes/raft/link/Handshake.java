package dev.kermes.raft.link;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kermes.raft.link.Frame.Kind;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * Has both ends of a link prove that they know the secret, without sending it. Each proof is an HMAC over both ends'
 * addresses and nonces, so it is of no use on another link. The dialler proves first, so a stranger who connects gets
 * nothing to guess at.
 */
final class Handshake {
    private static final String PROTOCOL = "kermes-raft-1";
    private static final String ALGORITHM = "HmacSHA256";

    private final SecureRandom random = new SecureRandom();
    private final Address self;
    private final SecretKeySpec key;

    Handshake(Address self, String secret) {
        this.self = self;
        key = new SecretKeySpec((PROTOCOL + secret).getBytes(ISO_8859_1), ALGORITHM);
    }

    void asDialler(Link link, Address target) throws IOException {
        String opening = PROTOCOL + " " + self + " " + target + " " + nonce();
        String transcript = opening + " " + link.call(Kind.HANDSHAKE, opening).text();
        link.send(Kind.HANDSHAKE, proof("dialler", transcript));
        if (!MessageDigest.isEqual(link.receive().body(), proof("listener", transcript))) {
            throw new IOException("it does not know raft-secret");
        }
        link.onAuthenticated();
    }

    void asListener(Link link) throws IOException {
        String opening = link.receive().text();
        String[] words = opening.split(" ", -1);
        if (words.length != 4 || !words[0].equals(PROTOCOL)) {
            throw refuse(link, "the members speak different protocols");
        }
        if (!words[2].equals(self.toString())) {
            throw refuse(link, "the member at that address goes by " + self);
        }
        String nonce = nonce();
        String transcript = opening + " " + nonce;
        if (!MessageDigest.isEqual(link.call(Kind.HANDSHAKE, nonce).body(), proof("dialler", transcript))) {
            throw refuse(link, "the members do not have the same raft-secret");
        }
        link.send(Kind.HANDSHAKE, proof("listener", transcript));
        link.onAuthenticated();
    }

    private static IOException refuse(Link link, String reason) throws IOException {
        link.send(Kind.REFUSAL, reason);
        return new IOException(reason);
    }

    private String nonce() {
        byte[] bytes = new byte[16];
        random.nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }

    private byte[] proof(String side, String transcript) {
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(key);
            return mac.doFinal((side + " " + transcript).getBytes(UTF_8));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every JDK has " + ALGORITHM, e);
        }
    }
}
