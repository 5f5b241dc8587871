package packaging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.kermes.server.KermesServer;
import dev.kermes.shaded.io.netty.channel.uring.IoUring;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.api.sync.RedisCommands;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import javax.xml.xpath.XPathConstants;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.NodeList;
import org.xml.sax.InputSource;

/** No example, but Kermes's own check of kermes-server as a repository has it, beside an application's Netty. */
class RelocationTest {
    @Test
    void theJarHoldsNothingUnderAnotherLibrarysName() throws Exception {
        try (ZipFile jar = new ZipFile(jar().toFile())) {
            List<String> names = jar.stream()
                    .filter(entry -> !entry.isDirectory())
                    .map(ZipEntry::getName)
                    .toList();
            assertThat(names)
                    .contains("META-INF/LICENSE", "META-INF/NOTICE")
                    .filteredOn(name -> !name.matches("(META-INF/(services/|native/lib))?dev[/._]kermes[/._].*"))
                    .filteredOn(name -> !name.matches("META-INF/(MANIFEST.MF|maven/.*|[^/]*(LICENSE|NOTICE)[^/]*)"))
                    .isEmpty();
        }
    }

    @Test
    void itHasNoDependencies() throws Exception {
        Path pom = Path.of(jar().toString().replaceFirst("jar$", "pom"));
        NodeList groups = (NodeList) XPathFactory.newInstance()
                .newXPath()
                .evaluate(
                        "/*/*[name()='dependencies']/*[not(*='test' or *='provided')]/*[name()='groupId']",
                        new InputSource(pom.toUri().toString()),
                        XPathConstants.NODESET);
        assertThat(IntStream.range(0, groups.getLength()).mapToObj(i -> groups.item(i).getTextContent()))
                .isEmpty();
    }

    @Test
    void dataOutlivesARestart(@TempDir Path folder) {
        String value = "compressible ".repeat(100);
        try (KermesServer server = KermesServer.builder().dir(folder).set("appendonly", "no").start()) {
            ask(server, redis -> redis.set("key", value) + redis.save());
            server.restart();
            assertThat(ask(server, redis -> redis.get("key"))).isEqualTo(value);
        }
    }

    @Test
    void aHotScriptIsTranslated() {
        String script = "local n = 0 for i = 1, 1e7 do n = n + 1 end return tostring(n)";
        try (KermesServer server = KermesServer.builder().start()) {
            assertThat(ask(server, redis -> redis.<String>eval(script, ScriptOutputType.VALUE)))
                    .isEqualTo("10000000");
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void epollServes() {
        assertServesWith("epoll", "epoll");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void ioUringIsChosenWhereTheKernelAllows() throws Exception {
        KermesServer.builder().set("transport", "auto").start().close();
        assertThat(Files.readString(Path.of("/proc/self/maps")))
                .contains("libdev_kermes_shaded_netty_transport_native_io_uring");
        assertThat(System.getProperty("io.netty.iouring.pollAddMultishotEnabled")).isNull();
        assumeTrue(IoUring.isAvailable() && IoUring.isRecvMultishotEnabled());
        assertServesWith("auto", "io_uring");
    }

    private static void assertServesWith(String directive, String transport) {
        try (KermesServer server = KermesServer.builder().set("transport", directive).start()) {
            assertThat(ask(server, redis -> redis.info("server"))).contains("multiplexing_api:" + transport);
        }
    }

    private static String ask(KermesServer server, Function<RedisCommands<String, String>, String> question) {
        try (RedisClient client = RedisClient.create(RedisURI.create(server.host(), server.port()))) {
            return question.apply(client.connect().sync());
        }
    }

    private static Path jar() throws Exception {
        return Path.of(KermesServer.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    }
}
