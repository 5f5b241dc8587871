package dev.kermes.protocol.tls;

import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLParameters;

/** Picks Java's cipher suites by the lists that OpenSSL takes. As there, a word that names no suite is passed over. */
public final class CipherSuites {
    /** OpenSSL's words for groups, by what is found in the Java names of their members. */
    private static final Map<String, String> GROUPS = Map.ofEntries(
            Map.entry("ALL DEFAULT", ""),
            Map.entry("HIGH", "_AES_|_CHACHA20_"),
            Map.entry("ECDHE EECDH kECDHE kEECDH", "_ECDHE_"),
            Map.entry("ECDH", "_ECDHE?_"),
            Map.entry("DH DHE EDH kDHE kEDH", "_DHE_"),
            Map.entry("RSA kRSA", "TLS_RSA_"),
            Map.entry("aRSA", "(TLS|DHE)_RSA_"),
            Map.entry("ECDSA aECDSA", "DHE_ECDSA_"),
            Map.entry("DSS aDSS", "_DSS_"),
            Map.entry("AES FIPS", "_AES_"),
            Map.entry("AES128", "_AES_128_"),
            Map.entry("AES256", "_AES_256_"),
            Map.entry("AESGCM", "_GCM_"),
            Map.entry("CHACHA20", "_CHACHA20_"),
            Map.entry("3DES", "_3DES_"),
            Map.entry("CBC", "_CBC_"),
            Map.entry("SHA SHA1", "_SHA$"),
            Map.entry("SHA256", "_CBC_SHA256"),
            Map.entry("SHA384", "_CBC_SHA384"),
            Map.entry("SSLv3", "_(DHE|RSA)_(?<!ECDHE_RSA_).*_SHA$"),
            Map.entry("TLSv1 TLSv1.0", "_ECDHE?_.*_SHA$"),
            Map.entry("TLSv1.2", "_SHA\\d+$"));

    private CipherSuites() {}

    /** Takes one list for TLS 1.3, and one for the versions before it. An empty one leaves all that are available. */
    public static void choose(SSLParameters parameters, String newerList, String olderList)
            throws NoSuchAlgorithmException {
        List<String> older = new ArrayList<>(List.of(parameters.getCipherSuites()));
        older.removeIf(suite -> suite.endsWith("_SCSV"));
        List<String> newer = older.stream().filter(CipherSuites::isNewer).toList();
        older.removeAll(newer);
        SecurityLevel level = SecurityLevel.in(olderList);
        older.removeIf(level::bars);
        List<String> chosen = new ArrayList<>(listed(newer, newerList));
        chosen.addAll(listed(older, olderList));
        parameters.setCipherSuites(chosen.toArray(new String[0]));
        parameters.setAlgorithmConstraints(level);
    }

    private static List<String> listed(List<String> suites, String list) throws NoSuchAlgorithmException {
        if (list.isEmpty()) {
            return suites;
        }
        List<String> allowed = new ArrayList<>(suites);
        List<String> chosen = new ArrayList<>();
        for (String item : list.split("[:,; ]+|(?=@)", -1)) {
            if (item.equals("@STRENGTH")) {
                chosen.sort(Comparator.comparing(suite -> !suite.matches(".*(AES_256|CHACHA20).*")));
            } else if (item.startsWith("@") && !item.startsWith("@SECLEVEL=")) {
                throw new NoSuchAlgorithmException("'" + item + "' is neither @STRENGTH nor @SECLEVEL=n");
            } else if (item.startsWith("!")) {
                allowed.removeAll(matching(allowed, item.substring(1)));
                chosen.retainAll(allowed);
            } else if (item.startsWith("-")) {
                chosen.removeAll(matching(chosen, item.substring(1)));
            } else if (item.startsWith("+")) {
                List<String> last = matching(chosen, item.substring(1));
                chosen.removeAll(last);
                chosen.addAll(last);
            } else {
                List<String> more = matching(allowed, item);
                more.removeAll(chosen);
                chosen.addAll(more);
            }
        }
        if (chosen.isEmpty()) {
            throw new NoSuchAlgorithmException("the list '" + list + "' leaves none of the ciphers that Java allows,"
                    + " such as " + opensslName(suites.get(0)));
        }
        return chosen;
    }

    /** Words that are joined by plus signs must all fit. */
    private static List<String> matching(List<String> suites, String words) {
        List<String> fitting = new ArrayList<>(suites);
        for (String word : words.split("\\+", -1)) {
            fitting.removeIf(suite -> !fits(suite, word));
        }
        return fitting;
    }

    private static boolean fits(String suite, String word) {
        for (Map.Entry<String, String> group : GROUPS.entrySet()) {
            if (Arrays.asList(group.getKey().split(" ", -1)).contains(word)) {
                return suite.matches(".*(" + group.getValue() + ").*");
            }
        }
        return suite.equals(word) || opensslName(suite).equals(word);
    }

    /** Only the suites before TLS 1.3 name a key exchange, and then WITH. */
    private static boolean isNewer(String suite) {
        return !suite.contains("_WITH_");
    }

    static String opensslName(String suite) {
        if (isNewer(suite)) {
            return suite;
        }
        return suite.replaceAll("^TLS_(RSA_WITH_)?|_WITH|_CBC|(?<=POLY1305)_SHA256|(?<=AES)_", "")
                .replace('_', '-');
    }
}
