package dev.kermes.shell.client;

import dev.kermes.protocol.resp.Reply;
import dev.kermes.protocol.resp.Request;

/** Hears what happens in a {@link ShellSession}, in order. */
public interface SessionListener {
    void onReply(Request command, Reply reply);

    /** A published message, the confirmation of a subscription, or a line of MONITOR. */
    void onMessage(Reply message);

    /** Any other RESP3 push. */
    void onPush(Reply push);

    void onRedirect(String slot, ServerEndpoint endpoint);

    void onWarning(String line);

    /** Nothing more is at hand, so what was heard should be shown now. */
    void onPause();
}
