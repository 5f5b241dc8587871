package dev.kermes.server.value;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.RdbEncoding;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * All that the rest of the server knows of a type that a key can hold. Walking, copying, moving and freeing are the
 * {@link Value}'s own. Files and digests get a value by having it export itself to {@link Elements} that its type chose.
 */
public abstract class ValueType<T extends Value> {
    private final String label;
    private final RdbEncoding rdbEncoding;
    private final List<Encoding> encodings;
    private final Encoding firstEncoding;

    // Every write asks, and a test for an interface is slow.
    private final boolean measured = this instanceof Measured;
    private final boolean measuredByLength = this instanceof StringType;

    protected ValueType(String label, RdbEncoding rdbEncoding, Encoding... encodings) {
        this.label = label;
        this.rdbEncoding = rdbEncoding;
        this.encodings = List.of(encodings);
        firstEncoding = encodings[0];
    }

    /** What TYPE says. */
    public final String label() {
        return label;
    }

    /** What TYPE says of this value. It differs from {@link #label} only for those of modules that Kermes lacks. */
    public String labelOf(Cell cell) {
        return label;
    }

    public final List<Encoding> encodings() {
        return encodings;
    }

    /** A cell of length 0 in this encoding is an empty value. */
    public final Encoding firstEncoding() {
        return firstEncoding;
    }

    /** Whether it is {@link Measured}. */
    public final boolean isMeasured() {
        return measured;
    }

    /** Whether a value's size is the length of its cell, and not its number of elements. */
    public final boolean isMeasuredByLength() {
        return measuredByLength;
    }

    /** The oldest way to store the type in an RDB. */
    public final RdbEncoding rdbEncoding() {
        return rdbEncoding;
    }

    public abstract T view(Cell cell);

    /** What OBJECT ENCODING says. */
    public String encodingName(Cell cell) {
        return cell.encoding().label();
    }

    /** The oldest way to store this value. */
    public RdbEncoding rdbEncodingOf(Cell cell) {
        return rdbEncoding;
    }

    /** The oldest RDB version that holds all keys of this type, given how many are in each encoding; 0 for no keys. */
    public int rdbVersion(ToLongFunction<Encoding> keysIn) {
        boolean any = encodings.stream().anyMatch(encoding -> keysIn.applyAsLong(encoding) > 0);
        return any ? rdbEncoding.sinceVersion() : 0;
    }

    /** Starts a value in an RDB, and returns what writes the rest. By default that is a count and the elements. */
    public Elements encoder(Cell cell, ElementEncoder out) {
        out.writer().count(view(cell).size());
        return out;
    }

    /** As {@link #encoder}, for the command DUMP, which leaves out what only an exact copy of all data needs. */
    public Elements dumper(Cell cell, ElementEncoder out) {
        return encoder(cell, out);
    }

    /** What fills a new value from an RDB. The key is for messages. */
    public ValueLoader loader(T value, Slice key) {
        return new ValueLoader(value, key);
    }

    /** What turns a value into the commands that would build it again, for an AOF or a replica. */
    public abstract Elements rewriter(CommandRewriter out);

    /** Whether an AOF can hold all keys of this type as commands, given how many are in each encoding. */
    public boolean fitsCommands(ToLongFunction<Encoding> keysIn) {
        return true;
    }

    /** What adds a value to DEBUG DIGEST. */
    public Elements digester(DigestBuilder digest) {
        return digest;
    }

    /** Whether a change concerns every client that is blocked on the key, and not only the first in line. */
    public boolean wakesAllWaiters() {
        return false;
    }
}
