package dev.kermes.spring;

import dev.kermes.server.KermesServer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.test.context.ContextConfigurationAttributes;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.ContextCustomizerFactory;
import org.springframework.test.context.MergedContextConfiguration;
import org.springframework.test.context.TestContextAnnotationUtils;

/** Finds {@link AutoConfigureKermes} on a test class. */
final class KermesCustomizerFactory implements ContextCustomizerFactory {
    /** Spring shares a context between the classes whose customizers are equal. */
    private record Customizer(AutoConfigureKermes wanted) implements ContextCustomizer {
        @Override
        public void customizeContext(ConfigurableApplicationContext context, MergedContextConfiguration merged) {
            KermesServer.Builder builder = KermesServer.builder().set("loglevel", "warning");
            if (!wanted.password().isEmpty()) {
                builder.password(wanted.password());
            }
            if (wanted.tls()) {
                builder.tls();
            }
            if (wanted.persistent()) {
                builder.persistent();
            }
            if (wanted.frozenClock()) {
                builder.frozenClock();
            }
            Stream.of(wanted.seed()).forEach(builder::seedResource);
            builder.config(String.join("\n", wanted.value()));

            RedisWiring.connect(
                    builder.start(wanted.shards(), wanted.replicas(), wanted.sentinels()),
                    context.getBeanFactory(),
                    context.getEnvironment());
        }
    }

    @Override
    public @Nullable ContextCustomizer createContextCustomizer(
            Class<?> testClass, List<ContextConfigurationAttributes> configuration) {
        AutoConfigureKermes found =
                TestContextAnnotationUtils.findMergedAnnotation(testClass, AutoConfigureKermes.class);
        if (found == null) {
            return null;
        }
        Map<String, Object> attributes = new HashMap<>(AnnotationUtils.getAnnotationAttributes(found));
        attributes.remove("reset");
        return new Customizer(AnnotationUtils.synthesizeAnnotation(attributes, AutoConfigureKermes.class, null));
    }
}
