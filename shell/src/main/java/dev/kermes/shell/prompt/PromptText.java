package dev.kermes.shell.prompt;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.Request;
import dev.kermes.shell.client.Requests;
import dev.kermes.shell.client.ShellSession;
import dev.kermes.shell.client.Target;
import dev.kermes.shell.io.SafeText;
import java.util.Optional;

/** What stands before the cursor. */
final class PromptText {
    private PromptText() {}

    static String prompt(ShellSession session) {
        if (!session.isConnected()) {
            return "not connected> ";
        }
        Target target = session.target();
        return literal(target.endpoint()
                + (target.database().equals(Target.FIRST_DATABASE) ? "" : "[" + target.database() + "]")
                + (session.inTransaction() ? "(TX)" : "")
                + (session.isSubscribed() ? "(subscribed mode)" : "")
                + (session.isMonitoring() ? "(monitoring)" : "")
                + "> ");
    }

    /** The question to ask first, if the command cannot be undone. */
    static Optional<String> question(Request command, Target target) {
        String deed = switch (Requests.word(command, 0)) {
            case "FLUSHALL" -> "Delete every key in every database of ";
            case "FLUSHDB" -> "Delete every key in database " + target.database() + " of ";
            case "SHUTDOWN" -> Requests.word(command, 1).equals("ABORT") ? null : "Stop the server at ";
            default -> null;
        };
        return Optional.ofNullable(deed).map(start -> literal(start + target.endpoint() + "? [y/N] "));
    }

    /** A redirect can name any host, and JLine gives % a meaning. */
    private static String literal(String bytes) {
        return SafeText.printable(Slice.of(bytes)).replace("%", "%%");
    }
}
