package dev.kermes.server.type.timeseries;

/** A value at a time. */
record Sample(long timestamp, double value) {}
