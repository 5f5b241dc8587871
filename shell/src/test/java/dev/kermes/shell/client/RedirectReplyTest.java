package dev.kermes.shell.client;

import static dev.kermes.shell.Fixtures.reply;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RedirectReplyTest {
    private static final ServerEndpoint SENDER = new ServerEndpoint("sender", 1, "", false, 0, null);

    @ParameterizedTest
    @CsvSource({"MOVED 5 h:2, false, h", "ASK 5 ::1:2, true, ::1", "MOVED 5 :2, false, sender"})
    void namesTheNodeToAsk(String error, boolean asks, String host) {
        assertThat(RedirectReply.of(reply("-" + error + ";"), SENDER)).isEqualTo(new RedirectReply(asks, "5", host, 2));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"+MOVED 5 h:2;", "-ERR 5 h:2;", "-MOVED 5 ?:2;", "-MOVED h:2;", "-ASK 5 h;", "-ASK 5 h:65536;"})
    void anythingElseIsNotFollowed(String resp) {
        assertThat(RedirectReply.of(reply(resp), SENDER)).isNull();
    }
}
