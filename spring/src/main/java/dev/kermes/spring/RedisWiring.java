package dev.kermes.spring;

import dev.kermes.server.KermesDeployment;
import dev.kermes.server.KermesServer;
import dev.kermes.server.KermesTopology;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.DefaultSingletonBeanRegistry;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;

/** Points an application at a server. It goes by Boot's property names, since its classes moved between 3 and 4. */
final class RedisWiring implements BeanPostProcessor {
    static final String BEAN_NAME = "kermes";

    private static final String PREFIX = "spring.data.redis.";

    /** What would send the application elsewhere. A source of properties can outrank another's, but cannot unset it. */
    private static final List<String> OVERRULED = List.of(
            "url",
            "username",
            "password",
            "ssl.bundle",
            "masterreplica",
            "cluster",
            "sentinel",
            "sentinel.username",
            "sentinel.password");

    private final Map<String, Object> properties = new HashMap<>();

    private RedisWiring(KermesDeployment kermes) {
        KermesServer primary =
                kermes instanceof KermesTopology topology ? topology.primaries().get(0) : (KermesServer) kermes;
        properties.put(PREFIX + "host", primary.host());
        properties.put(PREFIX + "port", primary.port());
        if (kermes instanceof KermesTopology topology && !topology.sentinels().isEmpty()) {
            properties.put(PREFIX + "sentinel.master", topology.masterName());
            properties.put(PREFIX + "sentinel.nodes", String.join(",", topology.addresses()));
        } else if (kermes instanceof KermesTopology topology && topology.isCluster()) {
            properties.put(PREFIX + "cluster.nodes", String.join(",", topology.addresses()));
        }
        kermes.password().ifPresent(password -> properties.put(PREFIX + "password", password));
        properties.put(PREFIX + "ssl.enabled", kermes.certificate().isPresent());
        kermes.certificate().ifPresent(file -> {
            properties.put(PREFIX + "ssl.bundle", BEAN_NAME);
            properties.put("spring.ssl.bundle.pem." + BEAN_NAME + ".truststore.certificate", "file:" + file);
        });
    }

    /** The server becomes the context's first bean, and so the last to be closed. */
    static void connect(
            KermesDeployment kermes, ConfigurableListableBeanFactory beans, ConfigurableEnvironment environment) {
        ((DefaultSingletonBeanRegistry) beans).registerDisposableBean(BEAN_NAME, kermes::close);
        beans.registerSingleton(BEAN_NAME, kermes);
        RedisWiring wiring = new RedisWiring(kermes);
        environment.getPropertySources().addFirst(new MapPropertySource(BEAN_NAME, wiring.properties));
        beans.addBeanPostProcessor(wiring);
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        ConfigurationProperties bound = bean.getClass().getAnnotation(ConfigurationProperties.class);
        if (bound != null && PREFIX.equals(bound.prefix() + bound.value() + ".")) {
            BeanWrapper settings = PropertyAccessorFactory.forBeanPropertyAccess(bean);
            for (String path : OVERRULED) {
                if (properties.keySet().stream().noneMatch(own -> own.startsWith(PREFIX + path))
                        && settings.isWritableProperty(path)) {
                    settings.setPropertyValue(path, null);
                }
            }
        }
        return bean;
    }
}
