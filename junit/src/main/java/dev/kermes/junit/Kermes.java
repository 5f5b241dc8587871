package dev.kermes.junit;

import dev.kermes.server.KermesServer;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Puts a running {@link KermesServer} in a field or a parameter, and closes it afterwards.
 *
 * <pre>{@code
 * @Test
 * void sessionsExpire(@Kermes KermesServer server) {
 *     ...
 *     server.advanceClock(Duration.ofMinutes(30));
 * }
 * }</pre>
 *
 * <p>Each field and parameter gets a server of its own. That of a static field or of a {@code @BeforeAll} method lasts
 * for the class, and any other for one test.
 */
@Documented
@Target({ElementType.FIELD, ElementType.PARAMETER})
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(KermesExtension.class)
public @interface Kermes {
    /** Lines of redis.conf, such as {@code "maxmemory 10mb"}. */
    String[] value() default {};

    /** Whether the data is kept in a temporary folder, and so outlives {@link KermesServer#restart}. */
    boolean persistent() default false;

    /** Whether time stands still but for {@link KermesServer#advanceClock}. A blocking command's timeout then does too. */
    boolean frozenClock() default false;
}
