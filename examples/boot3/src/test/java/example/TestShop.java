package example;

import dev.kermes.spring.KermesDevServer;
import org.springframework.boot.SpringApplication;

/** Runs the shop on this machine: mvn spring-boot:test-run. It has no web server, so it ends at once. */
public class TestShop {
    public static void main(String[] args) {
        SpringApplication.from(Shop::main).with(KermesDevServer.class).run(args);
    }
}
