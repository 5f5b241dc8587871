package dev.kermes.server.acl;

/** The text of rules and names, in which each char stands for one byte. */
final class RuleText {
    private RuleText() {}

    /** Changes only ASCII letters, since the other bytes may be parts of UTF-8. */
    static String lower(String word) {
        char[] chars = word.toCharArray();
        for (int i = 0; i < chars.length; i++) {
            if (chars[i] >= 'A' && chars[i] <= 'Z') {
                chars[i] = Character.toLowerCase(chars[i]);
            }
        }
        return new String(chars);
    }

    /** Whether it is still one word when it is read back from a file. */
    static boolean isOneWord(String word) {
        return word.chars().noneMatch(c -> c == 0 || c == ' ' || (c >= '\t' && c <= '\r'));
    }
}
