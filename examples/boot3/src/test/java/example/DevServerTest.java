package example;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.KermesServer;
import dev.kermes.spring.KermesDevServer;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ConfigurableApplicationContext;

class DevServerTest {
    @Test
    void itServesTheApplicationAndStopsWithIt(@TempDir Path folder) {
        KermesServer server;
        try (ConfigurableApplicationContext shop = SpringApplication.from(Shop::main)
                .with(KermesDevServer.class)
                .run("--kermes.dev.dir=" + folder)
                .getApplicationContext()) {
            server = shop.getBean(KermesServer.class);
            shop.getBean(Carts.class).add("alice", "tea");
        }
        assertThat(server.isRunning()).isFalse();
        assertThat(folder.resolve("appendonlydir")).isNotEmptyDirectory();
    }

    @Test
    void theDependencyAloneStartsNothing() {
        try (ConfigurableApplicationContext shop = SpringApplication.run(Shop.class, "--kermes.dev.port=0")) {
            assertThat(shop.getBeansOfType(KermesServer.class)).isEmpty();
        }
    }

    @Test
    void itRefusesAProductionClassPath() {
        new ApplicationContextRunner()
                .withClassLoader(new FilteredClassLoader("org.springframework.test"))
                .withUserConfiguration(KermesDevServer.class)
                .run(context -> assertThat(context).getFailure().hasMessageContaining("only on a test class path"));
    }
}
