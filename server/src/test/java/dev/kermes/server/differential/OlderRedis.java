package dev.kermes.server.differential;

import dev.kermes.protocol.Doubles;
import dev.kermes.testkit.Client.Value;

/** Where Redis 7.0, which Debian ships, differs from 7.4, which Kermes follows. */
final class OlderRedis {
    private OlderRedis() {}

    /** Whether 7.0 does with this call what 7.4 does. */
    static boolean agreesOn(Call call) {
        return switch (call.name()) {
            case "ZRANK", "ZREVRANK" -> call.words().size() <= 3; // 7.0 has no WITHSCORE.
            case "LREM", "LPOS" -> !call.has("" + Long.MIN_VALUE); // 7.0 lets the count or the rank overflow.
            // 7.0 has no NOVALUES, and takes a cursor that is negative or empty.
            case "SCAN", "HSCAN", "SSCAN", "ZSCAN" ->
                !call.has("NOVALUES") && !call.word(call.is("SCAN") ? 1 : 2).matches("|-\\d+");
            // 7.0 lets the last id fall below a deleted one.
            case "XSETID" ->
                call.word(2).endsWith(StreamWords.ABOVE_ALL) || !call.word(2).matches("\\+?\\d+(-\\d+)?");
            case "XREAD", "XREADGROUP" -> !call.has("+") && call.after("BLOCK").noneMatch(word -> word.length() > 18);
            // 7.0 lets a timeout overflow.
            default -> !call.mayBlock() || call.words().stream().noneMatch(word -> word.matches("-?(\\d{19}|inf)"));
        };
    }

    /** The reply as 7.4 gives it. */
    static Value update(Exchange exchange) {
        Call call = exchange.call();
        Value reply = exchange.theirs();
        if (call.is("BITCOUNT", "BITPOS")
                && exchange.ours().text().startsWith("ERR")
                && reply.toString().matches(":0|:-1|-WRONGTYPE.*")) {
            return exchange.ours(); // 7.0 looks at the arguments only once it has found a string.
        }
        if (reply.text().startsWith("ERR Unbalanced") && exchange.ours().text().startsWith("ERR Unbalanced")) {
            return exchange.ours(); // 7.0 always names XREAD.
        }
        return call.name().contains("Z") ? withShortestScores(reply) : reply;
    }

    /** 7.0 prints 17 digits, where 7.4 prints as few as will do. */
    private static Value withShortestScores(Value reply) {
        String text = reply.text();
        boolean score = reply.type() != ':' && text.matches("-?\\d*\\.\\d*(e.*)?") && text.length() > 16;
        return new Value(
                reply.type(),
                score ? Doubles.format(Double.parseDouble(text)) : text,
                reply.items().stream().map(OlderRedis::withShortestScores).toList());
    }
}
