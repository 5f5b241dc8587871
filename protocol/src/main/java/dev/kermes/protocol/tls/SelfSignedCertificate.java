package dev.kermes.protocol.tls;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.kermes.protocol.files.AtomicFile;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;
import java.util.UUID;
import javax.security.auth.x500.X500Principal;

/**
 * A certificate for tests, which names the loopback addresses. The JDK makes the key and the signature, but has no public
 * way to put a certificate's fields in a row, so this does that after RFC 5280, section 4.1.
 */
public final class SelfSignedCertificate {
    private static final int BIT_STRING = 0x03;
    private static final int OBJECT_IDENTIFIER = 0x06;
    private static final int UTC_TIME = 0x17;
    private static final int GENERALIZED_TIME = 0x18;
    private static final int DNS_NAME = 0x82;
    private static final int IP_ADDRESS = 0x87;
    private static final int VERSION = 0xa0;
    private static final int EXTENSIONS = 0xa3;
    private static final String ECDSA_WITH_SHA256 = "2a8648ce3d040302";
    private static final String SUBJECT_ALT_NAME = "551d11";

    private SelfSignedCertificate() {}

    /** Writes a new certificate and its key, in PEM. It is good for a year. */
    public static void write(Path certificateFile, Path keyFile) throws GeneralSecurityException, IOException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
        generator.initialize(256);
        KeyPair keys = generator.generateKeyPair();
        byte[] algorithm = item(Der.SEQUENCE, hex(OBJECT_IDENTIFIER, ECDSA_WITH_SHA256));
        // A trust store may hold several of these, and finds an issuer by its name.
        byte[] name = new X500Principal("CN=Kermes " + UUID.randomUUID()).getEncoded();
        byte[] hosts = item(
                Der.SEQUENCE,
                item(DNS_NAME, "localhost".getBytes(US_ASCII)),
                hex(IP_ADDRESS, "7f000001"),
                hex(IP_ADDRESS, "00".repeat(15) + "01"));
        byte[] extension = item(Der.SEQUENCE, hex(OBJECT_IDENTIFIER, SUBJECT_ALT_NAME), item(Der.OCTET_STRING, hosts));
        ZonedDateTime now = Instant.now().atZone(ZoneOffset.UTC);
        byte[] fields = item(
                Der.SEQUENCE,
                item(VERSION, hex(Der.INTEGER, "02")),
                hex(Der.INTEGER, "01"),
                algorithm,
                name,
                item(Der.SEQUENCE, time(now.minusDays(1)), time(now.plusYears(1))),
                name,
                keys.getPublic().getEncoded(),
                item(EXTENSIONS, item(Der.SEQUENCE, extension)));
        Signature signer = Signature.getInstance("SHA256withECDSA");
        signer.initSign(keys.getPrivate());
        signer.update(fields);
        byte[] certificate = item(Der.SEQUENCE, fields, algorithm, item(BIT_STRING, new byte[1], signer.sign()));
        writePem(certificateFile, "CERTIFICATE", certificate);
        writePem(keyFile, "PRIVATE KEY", keys.getPrivate().getEncoded());
    }

    private static byte[] time(ZonedDateTime time) {
        boolean isShort = time.getYear() < 2050;
        String text = DateTimeFormatter.ofPattern((isShort ? "uu" : "uuuu") + "MMddHHmmss'Z'", Locale.ROOT)
                .format(time);
        return item(isShort ? UTC_TIME : GENERALIZED_TIME, text.getBytes(US_ASCII));
    }

    private static byte[] hex(int tag, String content) {
        return item(tag, HexFormat.of().parseHex(content));
    }

    private static byte[] item(int tag, byte[]... parts) {
        return new Der(tag, parts).encoded();
    }

    private static void writePem(Path file, String label, byte[] der) throws IOException {
        String lines = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
        String text = "-----BEGIN " + label + "-----\n" + lines + "\n-----END " + label + "-----\n";
        AtomicFile.replace(file, text.getBytes(US_ASCII));
    }
}
