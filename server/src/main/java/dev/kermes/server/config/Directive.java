package dev.kermes.server.config;

import java.util.List;

/** What may begin a line of a config file. */
public sealed interface Directive permits Setting, Repeated {
    /** The directive's name, then its older ones. */
    List<String> names();

    /** One line for the manual. */
    String meaning();

    default String name() {
        return names().get(0);
    }
}
