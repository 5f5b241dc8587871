package dev.kermes.shell.pipe;

import dev.kermes.protocol.resp.Request;
import dev.kermes.shell.client.CommandKind;
import dev.kermes.shell.client.Requests;
import dev.kermes.shell.io.Failure;

/** Takes the commands of --pipe to where they run. It throws a Failure when the load cannot go on. */
interface PipeLoader {
    /** The command is valid only during the call. */
    void send(Request command, long place) throws InterruptedException;

    /** All input that was read has been given. If {@code idle}, the rest may be long in coming. */
    void onPause(boolean idle) throws InterruptedException;

    /** The {@link PipeInput#place} of a MULTI that has had no EXEC yet, or 0. */
    long openTransaction();

    /** Waits until every command has its reply. */
    void finish() throws InterruptedException;

    static void requireLoadable(Request command, CommandKind kind, boolean inTransaction, long place) {
        if (kind == CommandKind.SUBSCRIPTION
                || kind == CommandKind.MONITOR
                || kind == CommandKind.SYNC
                || (inTransaction && !kind.fitsTransaction())) {
            throw stop(place, "--pipe cannot run " + Requests.word(command, 0) + " here");
        }
    }

    static Failure lost(String reason, long place) {
        return new Failure(reason + " (" + PipeInput.describe(place) + " and later ones may not have run)");
    }

    static Failure stop(long place, String reason) {
        return new Failure(PipeInput.describe(place) + ": " + reason + ", so the rest was not sent.");
    }
}
