package dev.kermes.shell.cluster;

import static dev.kermes.shell.options.ShellOption.CLUSTER_COPY;
import static dev.kermes.shell.options.ShellOption.CLUSTER_FIX_UNREACHABLE;
import static dev.kermes.shell.options.ShellOption.CLUSTER_FROM;
import static dev.kermes.shell.options.ShellOption.CLUSTER_FROM_ASK_PASSWORD;
import static dev.kermes.shell.options.ShellOption.CLUSTER_FROM_PASSWORD;
import static dev.kermes.shell.options.ShellOption.CLUSTER_FROM_USER;
import static dev.kermes.shell.options.ShellOption.CLUSTER_ONLY_PRIMARIES;
import static dev.kermes.shell.options.ShellOption.CLUSTER_ONLY_REPLICAS;
import static dev.kermes.shell.options.ShellOption.CLUSTER_PIPELINE;
import static dev.kermes.shell.options.ShellOption.CLUSTER_PRIMARY_ID;
import static dev.kermes.shell.options.ShellOption.CLUSTER_REPLACE;
import static dev.kermes.shell.options.ShellOption.CLUSTER_REPLICA;
import static dev.kermes.shell.options.ShellOption.CLUSTER_REPLICAS;
import static dev.kermes.shell.options.ShellOption.CLUSTER_SEARCH;
import static dev.kermes.shell.options.ShellOption.CLUSTER_SIMULATE;
import static dev.kermes.shell.options.ShellOption.CLUSTER_SLOTS;
import static dev.kermes.shell.options.ShellOption.CLUSTER_THRESHOLD;
import static dev.kermes.shell.options.ShellOption.CLUSTER_TO;
import static dev.kermes.shell.options.ShellOption.CLUSTER_USE_EMPTY;
import static dev.kermes.shell.options.ShellOption.CLUSTER_WEIGHT;

import dev.kermes.shell.io.Failure;
import dev.kermes.shell.options.ShellOption;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** What can follow {@code --cluster}. */
public enum Action {
    CREATE("HOST:PORT...", "Join empty nodes into a new cluster.", CLUSTER_REPLICAS),
    CHECK("HOST:PORT", "See that each slot is closed and has one owner.", CLUSTER_SEARCH),
    INFO("HOST:PORT", "Count each primary's keys, slots and replicas."),
    FIX(
            "HOST:PORT",
            "Finish interrupted moves, and give each slot an owner.",
            CLUSTER_SEARCH,
            CLUSTER_FIX_UNREACHABLE,
            CLUSTER_PIPELINE,
            CLUSTER_REPLACE),
    RESHARD(
            "HOST:PORT",
            "Move slots to one primary. It asks for what no option says.",
            CLUSTER_FROM,
            CLUSTER_TO,
            CLUSTER_SLOTS,
            CLUSTER_PIPELINE,
            CLUSTER_REPLACE),
    REBALANCE(
            "HOST:PORT",
            "Spread the slots evenly, or by weight.",
            CLUSTER_WEIGHT,
            CLUSTER_USE_EMPTY,
            CLUSTER_THRESHOLD,
            CLUSTER_SIMULATE,
            CLUSTER_PIPELINE,
            CLUSTER_REPLACE),
    ADD_NODE("NEW_HOST:PORT HOST:PORT", "Add an empty node.", CLUSTER_REPLICA, CLUSTER_PRIMARY_ID),
    DEL_NODE("HOST:PORT ID", "Remove a node that has no slots."),
    CALL(
            "HOST:PORT COMMAND [ARGUMENT...]",
            "Run a command on each node.",
            CLUSTER_ONLY_PRIMARIES,
            CLUSTER_ONLY_REPLICAS),
    SET_TIMEOUT("HOST:PORT MILLISECONDS", "Set cluster-node-timeout on each node."),
    IMPORT(
            "HOST:PORT",
            "Move the keys of a lone server into the cluster.",
            CLUSTER_FROM,
            CLUSTER_FROM_USER,
            CLUSTER_FROM_PASSWORD,
            CLUSTER_FROM_ASK_PASSWORD,
            CLUSTER_COPY,
            CLUSTER_REPLACE),
    BACKUP("HOST:PORT FOLDER", "Save a snapshot of each primary."),
    HELP("", "List the actions, with their options.");

    private final String operands;
    private final String purpose;

    @SuppressWarnings("ImmutableEnumChecker") // It comes from List.of.
    private final List<ShellOption> options;

    Action(String operands, String purpose, ShellOption... options) {
        this.operands = operands;
        this.purpose = purpose;
        this.options = List.of(options);
    }

    static Action named(String word) {
        return Arrays.stream(values())
                .filter(action -> action.word().equalsIgnoreCase(word))
                .findFirst()
                .orElseThrow(() -> new Failure("Unknown --cluster subcommand '" + word + "'. Try --cluster help."));
    }

    public String word() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public String synopsis() {
        return ("--cluster " + word() + " " + operands).strip();
    }

    public String purpose() {
        return purpose;
    }

    static String help() {
        StringBuilder text = new StringBuilder();
        for (Action action : values()) {
            text.append(action.synopsis())
                    .append("\n    ")
                    .append(action.purpose)
                    .append('\n');
            action.options.forEach(
                    option -> text.append("      ").append(option.usage()).append('\n'));
        }
        return text
                + "\nHOST:PORT is any node of the cluster. --cluster-yes and --cluster-timeout go with any action.\n"
                + "--help describes each option.";
    }
}
