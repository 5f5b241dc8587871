package dev.kermes.junit;

import dev.kermes.server.KermesServer;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.platform.commons.support.AnnotationSupport;

/** What {@link Kermes} registers. */
final class KermesExtension implements BeforeAllCallback, BeforeEachCallback, ParameterResolver {
    private static final ExtensionContext.Namespace SERVERS = ExtensionContext.Namespace.create(KermesExtension.class);

    @Override
    public void beforeAll(ExtensionContext context) throws IllegalAccessException {
        fill(context.getRequiredTestClass(), null, context);
    }

    @Override
    public void beforeEach(ExtensionContext context) throws IllegalAccessException {
        for (Object instance : context.getRequiredTestInstances().getAllInstances()) {
            fill(instance.getClass(), instance, context);
        }
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.isAnnotated(Kermes.class);
    }

    @Override
    public KermesServer resolveParameter(ParameterContext parameter, ExtensionContext context) {
        return start(parameter.findAnnotation(Kermes.class).orElseThrow(), context);
    }

    /** So that a constructor's server closes with its test. JUnit before 5.12 keeps it until the class is done. */
    @Override
    public ExtensionContextScope getTestInstantiationExtensionContextScope(ExtensionContext root) {
        return ExtensionContextScope.TEST_METHOD;
    }

    private static void fill(Class<?> type, @Nullable Object instance, ExtensionContext context)
            throws IllegalAccessException {
        Predicate<Field> inScope = field -> Modifier.isStatic(field.getModifiers()) == (instance == null);
        for (Field field : AnnotationSupport.findAnnotatedFields(type, Kermes.class, inScope)) {
            if (field.getType() != KermesServer.class || Modifier.isFinal(field.getModifiers())) {
                throw new ExtensionConfigurationException("@Kermes needs a KermesServer that is not final: " + field);
            }
            field.setAccessible(true);
            field.set(instance, start(field.getAnnotation(Kermes.class), context));
        }
    }

    private static KermesServer start(Kermes wanted, ExtensionContext context) {
        Lease lease = new Lease(wanted);
        context.getStore(SERVERS).put(lease, lease);
        return lease.start();
    }
}
