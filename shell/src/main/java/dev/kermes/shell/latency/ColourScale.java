package dev.kermes.shell.latency;

import org.fusesource.jansi.Ansi;

/** Colours a drawing by how slow the latency is that a part of it stands for. */
record ColourScale(boolean colour) {
    String paint(String text, double ns) {
        if (!colour || text.isBlank()) {
            return text;
        }
        Ansi.Color shade = ns < 1e6 ? Ansi.Color.GREEN : ns < 1e7 ? Ansi.Color.YELLOW : Ansi.Color.RED;
        return new Ansi().fg(shade).a(text).reset().toString();
    }
}
