/**
 * Certificates, private keys, cipher suites and host name checks, in the forms that OpenSSL users know. It sets up TLS
 * and opens no socket.
 *
 * <p>May use: {@code files}.
 */
package dev.kermes.protocol.tls;
