/**
 * Spring Boot 3 and 4. {@link dev.kermes.spring.AutoConfigureKermes} gives a test's application a server, and
 * {@link dev.kermes.spring.KermesDevServer} one that runs locally. Both use the embedding API alone.
 *
 * <p>May use: nothing.
 */
package dev.kermes.spring;
