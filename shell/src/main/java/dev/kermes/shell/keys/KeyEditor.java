package dev.kermes.shell.keys;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.kermes.protocol.files.DataFiles;
import dev.kermes.protocol.resp.Reply;
import dev.kermes.protocol.resp.Request;
import dev.kermes.shell.client.ReadOnlyRules;
import dev.kermes.shell.client.RedirectReply;
import dev.kermes.shell.client.Requests;
import dev.kermes.shell.client.ServerConnection;
import dev.kermes.shell.client.Target;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.io.Spool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** :edit: opens a key in the user's editor, and writes it back if nobody has changed it meanwhile. */
public final class KeyEditor {
    private static final int MAX_REDIRECTS = 5;

    /** The person who edits. */
    public interface Author {
        /** Returns the editor's exit status. */
        int edit(Path file) throws IOException;

        boolean confirm(String question);
    }

    private final Target target;
    private final String key;
    private final Author author;

    public KeyEditor(Target target, String key, Author author) {
        this.target = target;
        this.key = key;
        this.author = author;
    }

    /** Returns what came of it. An edit that could not be written stays in its file, which the failure names. */
    public String run() throws IOException {
        ReadOnlyRules.refuse(":edit", target);
        EditableValue before;
        try (ServerConnection connection = connect()) {
            before = EditableValue.read(connection, key);
        }
        // A folder of its own also keeps the editor's backups private.
        Path folder = Files.createTempDirectory(Spool.temporaryFolder(), "kermes-edit-");
        Path file = Files.writeString(
                folder.resolve(before.isJson() ? "value.json" : "value.txt"), before.text(), ISO_8859_1);
        String outcome;
        try {
            outcome = editAndWrite(before, file);
        } catch (IOException | Failure e) {
            throw new IOException(Failure.reason(e) + "\nYour text is in " + file, e);
        }
        DataFiles.deleteTree(folder);
        return outcome;
    }

    private String editAndWrite(EditableValue before, Path file) throws IOException {
        while (true) {
            int status = author.edit(file);
            String text = Files.readString(file, ISO_8859_1);
            if (text.equals(before.text())) {
                return status == 0
                        ? "Nothing was changed."
                        : "The editor ended with status " + status + ". Nothing was changed.";
            }
            if (status != 0) {
                throw new IOException("Not written: the editor ended with status " + status + ".");
            }
            EditableValue after;
            try {
                after = before.edited(text);
            } catch (Failure wrong) {
                if (author.confirm(wrong.line() + " Edit it again?")) {
                    continue;
                }
                throw new IOException("Not written.", wrong);
            }
            if (before.isJson()
                    && !after.isJson()
                    && !author.confirm("It is no longer valid JSON. Write it all the same?")) {
                if (author.confirm("Edit it again?")) {
                    continue;
                }
                throw new IOException("Not written.");
            }
            return before.commandsFor(after).isEmpty() ? "Nothing was changed." : write(before, after);
        }
    }

    /** No connection is held while the editor is open. The value is compared instead, under a WATCH. */
    private String write(EditableValue before, EditableValue after) throws IOException {
        try (ServerConnection connection = connect()) {
            connection.require(Requests.of("WATCH", key));
            EditableValue now = EditableValue.read(connection, key);
            if (!now.equals(before)) {
                throw new IOException("Not written: the key has " + (now.type().equals("none") ? "gone" : "changed")
                        + " since it was opened.");
            }
            List<Request> commands = new ArrayList<>(before.commandsFor(after));
            if (before.type().equals("hash")) {
                commands.addAll(fieldDeadlines(connection, before.changedIn(after)));
            }
            connection.require(Requests.of("MULTI"));
            for (Request command : commands) {
                connection.require(command);
            }
            Reply results;
            try {
                results = connection.call(Requests.of("EXEC"));
            } catch (IOException e) {
                throw new IOException(Failure.reason(e) + ". It may or may not have been written.", e);
            }
            if (results.type() == Reply.Type.NULL) {
                throw new IOException("Not written: the key has changed since it was opened.");
            }
            for (Reply result : results.isError() ? List.of(results) : results.items()) {
                if (result.isError()) {
                    throw new IOException("The write failed: " + result.string());
                }
            }
            return "Written.";
        }
    }

    /** HSET takes a field's TTL away, so it is given back. An older server has no such TTLs, and answers with an error. */
    private List<Request> fieldDeadlines(ServerConnection connection, List<List<String>> changed) throws IOException {
        List<String> question = new ArrayList<>(List.of("HPEXPIRETIME", key, "FIELDS", "" + changed.size()));
        changed.forEach(element -> question.add(element.get(0)));
        List<Reply> deadlines = changed.isEmpty()
                ? List.of()
                : connection.call(Requests.of(question)).items();
        return IntStream.range(0, Math.min(deadlines.size(), changed.size()))
                .filter(i -> deadlines.get(i).integer() > 0)
                .mapToObj(i -> Requests.of(
                        "HPEXPIREAT",
                        key,
                        deadlines.get(i).string(),
                        "FIELDS",
                        "1",
                        changed.get(i).get(0)))
                .toList();
    }

    /** To the node that has the key. */
    private ServerConnection connect() throws IOException {
        Target node = target.located();
        for (int hops = 0; ; hops++) {
            ServerConnection connection = node.open();
            RedirectReply redirect;
            try {
                redirect = RedirectReply.of(connection.call(Requests.of("TYPE", key)), node.endpoint());
            } catch (IOException e) {
                connection.close();
                throw e;
            }
            if (redirect == null || redirect.asks() || !target.profile().cluster() || hops == MAX_REDIRECTS) {
                return connection;
            }
            connection.close();
            node = node.at(redirect.host(), redirect.port());
        }
    }
}
