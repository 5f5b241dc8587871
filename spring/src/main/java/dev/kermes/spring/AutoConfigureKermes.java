package dev.kermes.spring;

import dev.kermes.server.KermesDeployment;
import dev.kermes.server.KermesServer;
import dev.kermes.server.KermesTopology;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Starts Kermes with a test's application context, and points Spring Data Redis at it.
 *
 * <pre>{@code
 * @SpringBootTest
 * @AutoConfigureKermes(reset = true)
 * class CartTest {
 *     @Autowired
 *     KermesServer server;
 *     ...
 * }
 * }</pre>
 *
 * <p>It lives as long as the context, so test classes with the same attributes share both. It is a bean: a
 * {@link KermesTopology} if there are shards, replicas or sentinels, and otherwise a {@link KermesServer}. Any address,
 * password or TLS setting for Redis in the application's own properties is set aside.
 */
@Documented
@Inherited
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
public @interface AutoConfigureKermes {
    /** Lines of redis.conf, such as {@code "maxmemory 10mb"}. */
    String[] value() default {};

    /** Whether it is {@link KermesDeployment#reset} before each test. Classes that differ only in this share a context. */
    boolean reset() default false;

    /** The shards of a cluster. */
    int shards() default 0;

    /** The replicas of each primary. */
    int replicas() default 0;

    /** The sentinels that watch the primary. */
    int sentinels() default 0;

    /** Whether it speaks only TLS. The application is given an SSL bundle that trusts it. */
    boolean tls() default false;

    /** The password that clients need. */
    String password() default "";

    /** Files on the class path with the first data: scripts of commands, or RDB files. */
    String[] seed() default {};

    /** Whether the data is kept in a temporary folder, and so outlives {@link KermesServer#restart}. */
    boolean persistent() default false;

    /** Whether time stands still but for {@link KermesDeployment#advanceClock}. A blocking command's timeout then does too. */
    boolean frozenClock() default false;
}
