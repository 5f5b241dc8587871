package dev.kermes.server.acl;

/** A rule that cannot be applied. */
final class BadRule extends RuntimeException {
    private final String reason;
    private final String discreetReason;

    BadRule(String reason) {
        this(reason, reason);
    }

    private BadRule(String reason, String discreetReason) {
        super(reason, null, false, false);
        this.reason = reason;
        this.discreetReason = discreetReason;
    }

    static BadRule syntax() {
        return new BadRule("Syntax error");
    }

    static BadRule unknownName(String rule) {
        String reason = "Unknown command or category name in ACL";
        return new BadRule(reason, "Error in applying operation '" + rule + "': " + reason);
    }

    static BadRule unmatched(String start) {
        return new BadRule(
                "Unmatched parenthesis in acl selector starting at '" + start + "'.",
                "Unmatched parenthesis in selector definition");
    }

    String reason() {
        return reason;
    }

    /** For a rule from a file. It is repeated only if it names a command, since any other may be a mistyped password. */
    String discreetReason() {
        return discreetReason;
    }
}
