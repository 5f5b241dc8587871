package dev.kermes.protocol.json;

import dev.kermes.protocol.Slice;

/** Checks UTF-8 that comes in pieces. Surrogates and overlong forms are not valid. */
public final class Utf8Check {
    private int missing;

    // The bounds of the next byte of the open character.
    private int least;
    private int most;

    public static boolean isValid(Slice text) {
        Utf8Check check = new Utf8Check();
        return check.accepts(text) && check.isBetweenCharacters();
    }

    public boolean accepts(Slice piece) {
        for (int i = 0; i < piece.length(); i++) {
            int b = piece.at(i) & 0xff;
            if (missing > 0) {
                if (b < least || b > most) {
                    return false;
                }
                missing--;
                least = 0x80;
                most = 0xbf;
            } else if (b >= 0x80) {
                if (b < 0xc2 || b > 0xf4) {
                    return false;
                }
                missing = b < 0xe0 ? 1 : b < 0xf0 ? 2 : 3;
                least = b == 0xe0 ? 0xa0 : b == 0xf0 ? 0x90 : 0x80;
                most = b == 0xed ? 0x9f : b == 0xf4 ? 0x8f : 0xbf;
            }
        }
        return true;
    }

    public boolean isBetweenCharacters() {
        return missing == 0;
    }
}
