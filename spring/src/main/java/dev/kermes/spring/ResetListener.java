package dev.kermes.spring;

import dev.kermes.server.KermesDeployment;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.TestContextAnnotationUtils;
import org.springframework.test.context.TestExecutionListener;

/** Carries out {@link AutoConfigureKermes#reset}, ahead of the test's own {@code @BeforeEach} methods. */
final class ResetListener implements TestExecutionListener {
    @Override
    public void beforeTestMethod(TestContext test) {
        AutoConfigureKermes wanted =
                TestContextAnnotationUtils.findMergedAnnotation(test.getTestClass(), AutoConfigureKermes.class);
        if (wanted != null && wanted.reset()) {
            test.getApplicationContext()
                    .getBean(RedisWiring.BEAN_NAME, KermesDeployment.class)
                    .reset();
        }
    }
}
