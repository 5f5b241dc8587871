package dev.kermes.checkaof;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.aof.AofScanner;
import dev.kermes.protocol.files.FileWindow;
import dev.kermes.repair.LibraryCode;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A server passes over most commands that fail, but does not start without a function library. */
final class FunctionLoads {
    private FunctionLoads() {}

    /** Why the scanner's command is a FUNCTION LOAD that must fail, or null. */
    static @Nullable String fault(AofScanner command) throws IOException {
        if (!command.spec().name().equals("FUNCTION LOAD")) {
            return null;
        }
        Slice code = command.argument(command.count() - 1, new Slice());
        return new LibraryCode(code, code.length() < FileWindow.SPAN).fault();
    }
}
