package dev.kermes.server.cluster.bus;

import java.util.HexFormat;
import java.util.random.RandomGenerator;

/** What the texts about a node may hold. None can break a line of nodes.conf, a reply or the log. */
final class NodeNames {
    static final int ID_LENGTH = 40;
    static final int MAX_ADDRESS_LENGTH = 45;
    private static final int MAX_NAME_LENGTH = 255;

    private NodeNames() {}

    /** An IP address, a short name that is announced in place of one, or nothing. */
    static boolean isAddress(String text) {
        return text.length() <= MAX_ADDRESS_LENGTH && consistsOf(text, ".:-_%");
    }

    static boolean isHostname(String text) {
        return text.length() <= MAX_NAME_LENGTH && consistsOf(text, ".-");
    }

    static boolean isId(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (!isDigitOrLowerCase(text.charAt(i))) {
                return false;
            }
        }
        return text.length() == ID_LENGTH;
    }

    /** Redis lets a human name hold spaces, commas and quotes, which its own file cannot. They become underscores. */
    static String humanName(String text) {
        String kept = text.substring(0, Math.min(text.length(), MAX_NAME_LENGTH));
        return consistsOf(kept, "./_-") ? kept : kept.replaceAll("[^\\w./-]", "_");
    }

    static String newId(RandomGenerator random) {
        byte[] bytes = new byte[ID_LENGTH / 2];
        random.nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }

    private static boolean consistsOf(String text, String punctuation) {
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (!isDigitOrLowerCase(c) && (c < 'A' || c > 'Z') && punctuation.indexOf(c) < 0) {
                return false;
            }
        }
        return true;
    }

    private static boolean isDigitOrLowerCase(char c) {
        return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z');
    }
}
