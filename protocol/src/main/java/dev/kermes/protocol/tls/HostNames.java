package dev.kermes.protocol.tls;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;
import javax.naming.ldap.Rdn;
import javax.net.ssl.X509TrustManager;

/**
 * Trusts a server only if its certificate has one of the names that it is known by, after RFC 6125. Java's own check
 * takes a single name, and none with an underscore, which containers often have.
 *
 * @param wayOut the setting that turns the check off, for the error
 */
public record HostNames(X509TrustManager authorities, List<String> expected, String wayOut)
        implements X509TrustManager {
    private static final int DNS_NAME = 2;
    private static final int IP_ADDRESS = 7;
    private static final int MOST_SHOWN = 5;

    /** Whether a server that is given so must prove the name. Certificates seldom list addresses, or localhost. */
    public static boolean isChecked(String host) {
        return !isAddress(host) && !canonical(host).equals("localhost");
    }

    /**
     * The names of which the certificate must have one; none if any will do. An address that a checked server has led
     * to gets the same password, and so must prove itself or the name of such a server.
     */
    public static List<String> expected(String host, Collection<String> origins) {
        if (isChecked(host)) {
            return List.of(host);
        }
        List<String> names = origins.stream().filter(HostNames::isChecked).toList();
        return names.isEmpty()
                ? names
                : Stream.concat(Stream.of(host), names.stream()).toList();
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        authorities.checkServerTrusted(chain, authType);
        List<String> names = alternatives(chain[0], DNS_NAME);
        if (names.isEmpty()) {
            names = commonNames(chain[0]);
        }
        List<String> addresses = alternatives(chain[0], IP_ADDRESS);
        for (String host : expected) {
            if (isAddress(host)
                    ? addresses.stream().anyMatch(address -> isSameAddress(address, host))
                    : names.stream().anyMatch(name -> covers(canonical(name), canonical(host)))) {
                return;
            }
        }
        if (!expected.isEmpty()) {
            List<String> given =
                    Stream.concat(names.stream(), addresses.stream()).toList();
            throw new CertificateException("the certificate is for " + shown(given, ", ") + ", not for "
                    + shown(expected, " or ") + ". To accept any name from a private authority, use " + wayOut);
        }
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        authorities.checkClientTrusted(chain, authType);
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return authorities.getAcceptedIssuers();
    }

    /** A star stands for one whole label at the left, and not directly under a top-level domain. */
    private static boolean covers(String name, String host) {
        int dot = host.indexOf('.');
        return name.equals(host) || (dot > 0 && dot < host.lastIndexOf('.') && name.equals("*" + host.substring(dot)));
    }

    private static List<String> alternatives(X509Certificate certificate, int kind) throws CertificateException {
        Collection<List<?>> all = Objects.requireNonNullElse(certificate.getSubjectAlternativeNames(), List.of());
        return all.stream()
                .filter(entry -> entry.get(0).equals(kind))
                .map(entry -> entry.get(1).toString())
                .toList();
    }

    private static List<String> commonNames(X509Certificate certificate) throws CertificateException {
        List<String> names = new ArrayList<>();
        try {
            for (Rdn part : new LdapName(certificate.getSubjectX500Principal().getName()).getRdns()) {
                if (part.getType().equals("CN") && part.getValue() instanceof String name) {
                    names.add(name);
                }
            }
        } catch (InvalidNameException e) {
            throw new CertificateException(e);
        }
        return names;
    }

    private static boolean isAddress(String host) {
        return host.contains(":") || host.matches("[0-9.]+");
    }

    /** A certificate's entry may be a subnet, which is no address. */
    private static boolean isSameAddress(String entry, String host) {
        try {
            return !entry.contains("/") && InetAddress.getByName(entry).equals(InetAddress.getByName(host));
        } catch (UnknownHostException e) {
            return false;
        }
    }

    /** Letters outside ASCII stay apart from those inside, which the Kelvin sign would not in lower case. */
    private static String canonical(String name) {
        return name.replaceAll("[^!-~]", "?").toLowerCase(Locale.ROOT).replaceFirst("\\.$", "");
    }

    /** The other end has chosen some of these, so they are cut and made harmless. */
    private static String shown(List<String> names, String separator) {
        String text = String.join(separator, names.subList(0, Math.min(names.size(), MOST_SHOWN)));
        return names.isEmpty() ? "no name" : text.replaceAll("[^ -~]", "?") + (names.size() > MOST_SHOWN ? "..." : "");
    }
}
