package dev.kermes.shell.help;

import dev.kermes.protocol.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** The text of the help command. */
public final class HelpText {
    private HelpText() {}

    public static String on(List<String> topic, Manual manual) {
        if (topic.isEmpty()) {
            return """
                    kermes-cli %s
                      help COMMAND    describes a command
                      help @GROUP     describes a group of them; @shell has the shell's own
                      Tab             completes commands, options and keys
                      Ctrl-R          searches the history
                      Ctrl-C          gives up a line, a blocked command or a subscription
                      3 COMMAND       runs a command three times
                    Groups: %s""".formatted(Version.KERMES, String.join(" ", groups(manual)));
        }
        List<CommandHelp> pages = new ArrayList<>();
        CommandHelp page = manual.find(topic);
        if (page != null) {
            pages.add(page);
            pages.addAll(manual.subcommands(page));
        } else {
            String group = topic.get(0).toLowerCase(Locale.ROOT).replace('_', '-');
            manual.all().stream().filter(each -> group(each).equals(group)).forEach(pages::add);
        }
        if (pages.isEmpty()) {
            return "There is no such command or group."
                    + manual.suggest(topic)
                            .map(name -> " Did you mean " + name + "?")
                            .orElse("");
        }
        return pages.stream().map(HelpText::describe).collect(Collectors.joining());
    }

    /** Each with its {@code @}. */
    public static List<String> groups(Manual manual) {
        return manual.all().stream().map(HelpText::group).distinct().sorted().toList();
    }

    private static String group(CommandHelp page) {
        return "@" + page.group().replace('_', '-');
    }

    private static String describe(CommandHelp page) {
        return "\n  " + (page.name() + " " + page.syntax()).strip() + "\n  summary: " + page.summary() + "\n  group: "
                + page.group() + "\n";
    }
}
