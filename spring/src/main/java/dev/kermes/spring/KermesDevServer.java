package dev.kermes.spring;

import dev.kermes.server.KermesServer;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.util.ClassUtils;

/**
 * Gives an application a server while it runs on a developer's machine. Name it in a {@code main} under {@code src/test}:
 *
 * <pre>{@code
 * public static void main(String[] args) {
 *     SpringApplication.from(Shop::main).with(KermesDevServer.class).run(args);
 * }
 * }</pre>
 *
 * <p>Properties under {@code kermes.dev} are its directives, as in {@code kermes.dev.port=6379}. It is a bean of the type
 * {@link KermesServer}, and stops with the application.
 *
 * <p>No property, profile or scan starts it. Even if it is named, it refuses to start without Spring's test library, which a
 * packaged application does not have.
 */
public final class KermesDevServer implements BeanFactoryPostProcessor {
    private static final String TEST_LIBRARY = "org.springframework.test.context.TestContext";

    /** Spring calls this. */
    public KermesDevServer() {}

    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
        if (!ClassUtils.isPresent(TEST_LIBRARY, beans.getBeanClassLoader())) {
            throw new IllegalStateException(
                    "KermesDevServer starts only on a test class path, and this one lacks spring-test."
                            + " Start the application with mvn spring-boot:test-run or gradle bootTestRun");
        }
        ConfigurableEnvironment environment =
                beans.getBean(ConfigurableApplicationContext.ENVIRONMENT_BEAN_NAME, ConfigurableEnvironment.class);
        KermesServer.Builder builder = KermesServer.builder().set("loglevel", "warning");
        Binder.get(environment)
                .bind("kermes.dev", Bindable.mapOf(String.class, String.class))
                .ifBound(directives -> directives.forEach(builder::set));
        KermesServer server = startAsDaemon(builder);
        RedisWiring.connect(server, beans, environment);
        LogFactory.getLog(KermesDevServer.class).info("Kermes stands in for Redis at " + server.address());
    }

    /** A server's thread is of its starter's kind, and must not keep an application alive that has done its work. */
    private static KermesServer startAsDaemon(KermesServer.Builder builder) {
        return CompletableFuture.supplyAsync(builder::start, task -> {
                    Thread starter = new Thread(task, "kermes-start");
                    starter.setDaemon(true);
                    starter.start();
                })
                .join();
    }
}
