package dev.kermes.shell.pipe;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.Reply;
import dev.kermes.protocol.resp.Request;
import dev.kermes.shell.client.CommandKind;
import dev.kermes.shell.client.Requests;
import dev.kermes.shell.client.ServerConnection;
import dev.kermes.shell.client.Target;
import dev.kermes.shell.io.Failure;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;

/**
 * Writes commands without waiting for replies, except where later commands depend on one: if a login, a SELECT or a
 * MULTI fails, nothing after it is sent. A SELECT or MULTI that has worked once is not waited for again.
 */
final class ServerLoader implements PipeLoader {
    private final ServerConnection connection;
    private final ReplyReceiver receiver;
    private final Set<Slice> proven = new HashSet<>();
    private final long[] places = new long[4096];
    private int unsent;
    private Target target;
    private long transactionPlace;

    ServerLoader(ServerConnection connection, Target target, ReplyReceiver receiver) {
        this.connection = connection;
        this.target = target;
        this.receiver = receiver;
    }

    @Override
    public void send(Request command, long place) throws InterruptedException {
        CommandKind kind = CommandKind.of(command);
        if (kind == CommandKind.PLAIN) {
            queue(command, place);
        } else {
            sendWithCare(command, kind, place);
        }
    }

    @Override
    public void onPause(boolean idle) throws InterruptedException {
        flush();
    }

    @Override
    public long openTransaction() {
        return transactionPlace;
    }

    @Override
    public void finish() throws InterruptedException {
        flush();
        receiver.finish();
    }

    private void flush() throws InterruptedException {
        if (unsent == 0) {
            return;
        }
        receiver.expect(Arrays.copyOf(places, unsent));
        unsent = 0;
        try {
            connection.flush();
        } catch (IOException e) {
            receiver.finish(); // It fails too, after any last words of the server, and knows how far we got.
            throw new Failure(Failure.reason(e));
        }
    }

    private void sendWithCare(Request command, CommandKind kind, long place) throws InterruptedException {
        boolean inTransaction = transactionPlace != 0;
        if (kind == CommandKind.MUTE) {
            return; // It only saves traffic, and would hide errors.
        }
        PipeLoader.requireLoadable(command, kind, inTransaction, place);
        if (kind == CommandKind.LOGIN || kind == CommandKind.RESET) {
            proven.clear();
            await(command, place);
            target = target.after(command);
        } else if ((kind == CommandKind.SELECT || kind == CommandKind.MULTI)
                && proven.add(command.encoded(new Slice()).copy())) {
            if (inTransaction) {
                proveElsewhere(command, place);
            } else {
                await(command, place);
            }
        } else {
            queue(command, place);
        }
        if (kind == CommandKind.MULTI && !inTransaction) {
            transactionPlace = place;
        } else if (kind == CommandKind.EXEC || kind == CommandKind.DISCARD || kind == CommandKind.RESET) {
            transactionPlace = 0;
        }
    }

    private void await(Request command, long place) throws InterruptedException {
        queue(command, place);
        flush();
        Reply reply = receiver.finish();
        if (reply != null && reply.isError()) {
            throw PipeLoader.stop(place, Requests.word(command, 0) + " failed");
        }
    }

    /** A queued SELECT fails only during EXEC, when it is too late. */
    private void proveElsewhere(Request command, long place) throws InterruptedException {
        try {
            target.after(command).open().close();
        } catch (IOException e) {
            throw PipeLoader.stop(place, Failure.reason(e));
        }
        queue(command, place);
    }

    private void queue(Request command, long place) throws InterruptedException {
        connection.send(command);
        places[unsent++] = place;
        if (unsent == places.length) {
            flush();
        }
    }
}
