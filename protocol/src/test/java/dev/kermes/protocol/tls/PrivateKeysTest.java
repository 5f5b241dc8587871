package dev.kermes.protocol.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kermes.testkit.Certificates;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyException;
import javax.net.ssl.KeyManager;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An identity is made only of a key that fits its certificate, so making one proves that the key was read. */
class PrivateKeysTest {
    /** The bytes of a word with an umlaut and a Chinese character, in UTF-8. */
    private static final String PASSPHRASE = "s\u00c3\u00a4sam\u00e9\u0096\u0080";

    @TempDir
    static Path folder;

    @BeforeAll
    static void makeKeys() {
        Certificates.make(folder, "root ec; root rsa -newkey rsa:2048");
    }

    @ParameterizedTest
    @CsvSource({
        "rsa, pkcs8 -topk8 -v2 des3",
        "ec, pkey -aes128",
        "ec, pkey -aes192",
        "rsa, pkey -aes256",
        "ec, pkcs8 -topk8 -v2prf hmacWithSHA1",
        "ec, pkcs8 -topk8 -v2prf hmacWithSHA512",
        "ec, pkcs8 -topk8 -v2prf hmacWithSHA512-256",
        "ec, pkcs8 -topk8 -scrypt",
        "ec, pkcs8 -topk8 -scrypt -scrypt_N 64 -scrypt_r 3 -scrypt_p 2",
        "ec, pkcs8 -topk8 -v1 PBE-SHA1-3DES",
        "ec, pkcs8 -topk8 -v1 PBE-MD5-DES -provider legacy -provider default",
        "rsa, rsa -traditional -des3",
        "rsa, rsa -traditional -aes256",
        "ec, ec -aes128",
    })
    void opensWhatOpensslEncrypts(String name, String command) throws GeneralSecurityException, IOException {
        lock(name, command, PASSPHRASE);
        assertThat(identity(name, PASSPHRASE)).hasSize(1);
        assertThatThrownBy(() -> identity(name, "wrong")).hasMessageContaining("the password does not open it");
    }

    @Test
    void opensTheKeyOfARequest() throws GeneralSecurityException, IOException {
        Certificates.make(folder, "openssl req -x509 -subj /CN=x -keyout locked -out x.crt -passout pass:sesame");
        assertThat(identity("x", "sesame")).hasSize(1);
    }

    @Test
    void aPassphraseIsAnyBytes() throws GeneralSecurityException, IOException {
        lock("ec", "pkey -aes256", "caf\u00e9");
        assertThat(identity("ec", "caf\u00e9")).hasSize(1);
        Certificates.make(folder, "openssl pkcs8 -topk8 -in ec.key -out locked -passout pass:");
        assertThat(identity("ec", "")).hasSize(1);
    }

    @Test
    void readsAFileAsAnEditorSavesIt() throws GeneralSecurityException, IOException {
        lock("rsa", "rsa -traditional -aes128", "sesame");
        String bom = "\u00ef\u00bb\u00bf";
        String text = bom + read("rsa.crt") + "Its key:\n\n" + bom + read("locked");
        Path both = Files.writeString(folder.resolve("both"), text.replace("\n", " \r\n"), ISO_8859_1);
        assertThat(Credentials.identity(both, both, "sesame")).hasSize(1);
    }

    @Test
    void namesACipherThatJavaLacks() throws IOException {
        lock("ec", "ec -camellia128", "sesame");
        assertThatThrownBy(() -> identity("ec", "sesame")).hasMessageContainingAll("CAMELLIA-128-CBC", "openssl pkey");
    }

    @Test
    void refusesAKeyThatIsCutShort() throws IOException {
        lock("ec", "pkey -aes256", "sesame");
        Files.writeString(folder.resolve("locked"), read("locked").replaceFirst("\n.*\n-----END", "\n-----END"));
        assertThatThrownBy(() -> identity("ec", "sesame")).hasMessageContainingAll("locked", "damaged");
    }

    @Test
    void scryptHasALimit() {
        assertThatThrownBy(() -> KeyDerivation.scrypt(new byte[1], new byte[8], 1 << 30, 1 << 30, 1, 32))
                .isInstanceOf(KeyException.class)
                .hasMessageContaining("32 MiB");
    }

    private static void lock(String name, String command, String passphrase) throws IOException {
        Files.writeString(folder.resolve("passphrase"), passphrase, ISO_8859_1);
        Certificates.make(folder, "openssl " + command + " -in " + name + ".key -out locked -passout file:passphrase");
    }

    private static KeyManager[] identity(String name, String passphrase) throws GeneralSecurityException, IOException {
        return Credentials.identity(folder.resolve(name + ".crt"), folder.resolve("locked"), passphrase);
    }

    private static String read(String name) throws IOException {
        return Files.readString(folder.resolve(name));
    }
}
