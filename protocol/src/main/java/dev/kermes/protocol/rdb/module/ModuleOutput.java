package dev.kermes.protocol.rdb.module;

import dev.kermes.protocol.Slice;

/** Where a module's value is written: {@link #beginModuleValue}, its items, and {@link #endModuleValue}. */
public interface ModuleOutput {
    void count(long count);

    void score(double score);

    void string(Slice text);

    void raw(Slice bytes);

    default void beginModuleValue(ModuleFormat format, int version) {
        count(ModuleData.id(format.name(), version));
    }

    default void unsignedItem(long number) {
        count(ModuleData.UNSIGNED);
        count(number);
    }

    default void decimalItem(double number) {
        count(ModuleData.DOUBLE);
        score(number);
    }

    /** A piece of a string of that length. It is compressed only if it is the whole, since the length comes first. */
    default void stringItem(long length, long offset, Slice piece) {
        if (offset == 0) {
            count(ModuleData.STRING);
        }
        if (piece.length() == length) {
            string(piece);
            return;
        }
        if (offset == 0) {
            count(length);
        }
        raw(piece);
    }

    default void endModuleValue() {
        count(ModuleData.END);
    }
}
