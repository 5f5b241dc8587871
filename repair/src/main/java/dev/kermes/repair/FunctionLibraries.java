package dev.kermes.repair;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.aof.AofScanner;
import dev.kermes.protocol.files.FileWindow;
import dev.kermes.protocol.rdb.RdbReader;
import dev.kermes.protocol.rdb.RdbVisitor;
import dev.kermes.protocol.resp.Request;
import dev.kermes.server.FunctionReplay;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * The function libraries that a server would have at one place in its files. The server's own code loads each, since a
 * library that fails stops a start, and only running it beside the others shows whether it does. That code is started
 * for the first library.
 */
public final class FunctionLibraries implements AutoCloseable {
    private static final Set<String> CHANGES =
            Set.of("FUNCTION LOAD", "FUNCTION RESTORE", "FUNCTION DELETE", "FUNCTION FLUSH");

    /** A server would wait for ever, but has taken the library from a client only if it loaded in half a second. */
    private static final int TIMEOUT_SECONDS = 10;

    private @Nullable FunctionReplay replay;
    private boolean lackedMemory;

    /** Adds the library of a snapshot's record, and moves the file's window. Returns why it does not load, or null. */
    public @Nullable String load(FileWindow file, int version, long offset) throws IOException {
        List<Request> loads = new ArrayList<>();
        RdbReader reader = RdbReader.unanchored(file, version);
        reader.seek(offset, 0);
        try {
            reader.next(new RdbVisitor() {
                @Override
                public void onFunction(Slice code) {
                    loads.add(loadOf(code));
                }
            });
        } catch (OutOfMemoryError tooLong) {
            lackedMemory = true;
            return null;
        }
        return run(loads.get(0));
    }

    /** Follows any command of an AOF. Returns why a server would stop at it over a library, or null. */
    public @Nullable String follow(AofScanner command) throws IOException {
        String name = command.spec().name();
        if (!CHANGES.contains(name)) {
            return null;
        }
        Request request;
        try {
            request = command.request();
        } catch (OutOfMemoryError tooLong) {
            lackedMemory = true;
            return null;
        }
        String fault = run(request);
        return name.equals("FUNCTION LOAD") ? fault : null; // A server passes over the others if they fail.
    }

    /** A lack of memory is no fault of a file, so such a library counts as sound. */
    public void reportTo(RepairReport report) {
        if (lackedMemory) {
            report.notice("a function library needs more memory than this tool has, and was not checked; a server may"
                    + " need a higher lua-memory-limit or -Xmx to load it");
        }
    }

    @Override
    public void close() {
        if (replay != null) {
            replay.close();
        }
    }

    private static Request loadOf(Slice code) {
        return Request.of(
                List.of(Slice.of("FUNCTION").toBytes(), Slice.of("LOAD").toBytes(), code.toBytes()));
    }

    private @Nullable String run(Request request) throws IOException {
        FunctionReplay running = replay == null ? new FunctionReplay() : replay;
        replay = running;
        FutureTask<@Nullable String> task = new FutureTask<>(() -> running.run(request));
        Thread thread = new Thread(null, task, "lua", FunctionReplay.STACK_BYTES);
        thread.setDaemon(true);
        thread.start();
        try {
            String error = task.get(TIMEOUT_SECONDS, TimeUnit.SECONDS);
            if (error != null && FunctionReplay.isLackOfMemory(error)) {
                lackedMemory = true;
                return null;
            }
            return error == null ? null : "a function library does not load: " + error;
        } catch (TimeoutException e) {
            // Nothing can stop that thread, so it keeps its Lua, and the libraries move to a new one.
            replay = null;
            for (Slice code : running.libraries()) {
                run(loadOf(code));
            }
            return "a function library is still loading after " + TIMEOUT_SECONDS + " seconds";
        } catch (ExecutionException e) {
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
        } catch (InterruptedException e) {
            replay = null;
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }
}
