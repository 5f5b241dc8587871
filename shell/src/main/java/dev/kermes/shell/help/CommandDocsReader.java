package dev.kermes.shell.help;

import dev.kermes.protocol.resp.Reply;
import dev.kermes.shell.io.SafeText;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Reads the reply to COMMAND DOCS. */
final class CommandDocsReader {
    private CommandDocsReader() {}

    static List<CommandHelp> read(Reply commands) {
        List<CommandHelp> pages = new ArrayList<>();
        for (int i = 0; i < commands.items().size(); i += 2) {
            Reply docs = commands.item(i + 1);
            List<CommandHelp> subcommands = read(docs.field("subcommands"));
            pages.add(new CommandHelp(
                    text(commands.item(i)).toUpperCase(Locale.ROOT).replace('|', ' '),
                    subcommands.isEmpty() ? String.join(" ", arguments(docs)) : "subcommand",
                    text(docs.field("summary")),
                    text(docs.field("group"))));
            pages.addAll(subcommands);
        }
        return pages;
    }

    private static List<String> arguments(Reply parent) {
        return parent.field("arguments").items().stream()
                .map(CommandDocsReader::argument)
                .toList();
    }

    private static String argument(Reply argument) {
        List<String> flags =
                argument.field("flags").items().stream().map(Reply::string).toList();
        String type = argument.field("type").string();
        String token = text(argument.field("token")).toUpperCase(Locale.ROOT);
        String display = text(argument.field("display_text"));
        boolean optional = flags.contains("optional");
        boolean multiple = flags.contains("multiple");
        String value = switch (type) {
            case "pure-token" -> "";
            case "block" -> String.join(" ", arguments(argument));
            case "oneof" -> {
                String choices = String.join("|", arguments(argument));
                yield optional && token.isEmpty() && !multiple ? choices : "<" + choices + ">";
            }
            default -> (display.isEmpty() ? text(argument.field("name")) : display).toLowerCase(Locale.ROOT);
        };
        String once = (token + " " + value).strip();
        String repeated = flags.contains("multiple_token") || value.isEmpty() ? once : value;
        String all = multiple ? once + " [" + repeated + " ...]" : once;
        return optional ? "[" + all + "]" : all;
    }

    private static String text(Reply reply) {
        return SafeText.printable(reply.text()).replace('\n', ' ');
    }
}
