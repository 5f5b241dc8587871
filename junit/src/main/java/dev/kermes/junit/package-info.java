/**
 * The JUnit 5 extension. {@link dev.kermes.junit.Kermes} on a field or a parameter gives a test a running server,
 * through the embedding API alone.
 *
 * <p>May use: nothing.
 */
package dev.kermes.junit;
