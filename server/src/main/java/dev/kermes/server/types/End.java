package dev.kermes.server.types;

/** An end of a list. Index 0 is on the left. */
public enum End {
    LEFT,
    RIGHT
}
