package dev.kermes.protocol.tls;

import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Picks Java's cipher suites by the lists that OpenSSL takes. */
public final class CipherSuites {
    private static final Set<String> EVERY_SUITE = Set.of("DEFAULT", "ALL", "HIGH");

    /** Classes that lists often exclude, and of which Java enables none. */
    private static final Set<String> WEAK = Set.of(
            "MEDIUM", "LOW", "EXP", "EXPORT", "NULL", "aNULL", "eNULL", "ADH", "MD5", "RC4", "DES", "3DES", "PSK");

    private CipherSuites() {}

    /** Takes one list for TLS 1.3, and one for the versions before it. An empty one leaves all that are available. */
    public static String[] choose(String[] available, String newerList, String olderList)
            throws NoSuchAlgorithmException {
        List<String> older = new ArrayList<>(List.of(available));
        List<String> newer = older.stream().filter(CipherSuites::isNewer).toList();
        older.removeAll(newer);
        List<String> chosen = new ArrayList<>(listed(newer, newerList));
        chosen.addAll(listed(older, olderList));
        return chosen.toArray(new String[0]);
    }

    private static List<String> listed(List<String> suites, String list) throws NoSuchAlgorithmException {
        if (list.isEmpty()) {
            return suites;
        }
        Set<String> chosen = new LinkedHashSet<>();
        List<String> banned = new ArrayList<>();
        for (String item : list.split("[:, ]+", -1)) {
            if (item.startsWith("!")) {
                banned.addAll(named(suites, item.substring(1)));
            } else {
                chosen.addAll(named(suites, item));
            }
        }
        chosen.removeAll(banned);
        if (chosen.isEmpty()) {
            throw new NoSuchAlgorithmException("the list '" + list + "' leaves no cipher");
        }
        return List.copyOf(chosen);
    }

    private static List<String> named(List<String> suites, String name) throws NoSuchAlgorithmException {
        if (EVERY_SUITE.contains(name) || WEAK.contains(name)) {
            return WEAK.contains(name) ? List.of() : suites;
        }
        for (String suite : suites) {
            if (suite.equals(name) || opensslName(suite).equals(name)) {
                return List.of(suite);
            }
        }
        throw new NoSuchAlgorithmException(
                "'" + name + "' is not the full name of a cipher, such as " + opensslName(suites.get(0)));
    }

    /** Only the suites before TLS 1.3 name a key exchange, and then WITH. */
    private static boolean isNewer(String suite) {
        return !suite.contains("_WITH_") && !suite.endsWith("_SCSV");
    }

    private static String opensslName(String suite) {
        if (isNewer(suite)) {
            return suite;
        }
        return suite.replaceAll("^TLS_(RSA_WITH_)?|_WITH|_CBC|(?<=POLY1305)_SHA256|(?<=AES)_", "")
                .replace('_', '-');
    }
}
