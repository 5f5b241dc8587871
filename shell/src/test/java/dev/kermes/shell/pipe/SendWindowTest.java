package dev.kermes.shell.pipe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.Slice;
import dev.kermes.shell.client.Requests;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SendWindowTest {
    private final SendWindow<String> window = new SendWindow<>();

    @Test
    void takesAnyRunOfCommandsWithOneKey() {
        assertThat(List.of(admit("{s}a"), admit("{s}a"), admit("{s}b"), admit("{s}a", "{s}a"), admit("{s}a"), admit()))
                .containsOnly(true);
    }

    @Test
    void takesOnlyWhatIsRedirectedWheneverAnEarlierUnitIs() {
        assertThat(List.of(admit("{s}a", "{s}b"), admit("{s}b", "{s}a"), admit("{s}a", "{s}b", "{s}c"), admit("{s}d")))
                .containsOnly(true);
        assertThat(admit("{s}a")).isFalse();
        assertThat(admit("{s}a", "{s}b")).isFalse();
    }

    @Test
    void sendsASlotToOneNode() {
        assertThat(window.admit(request("{s}a"), "taker", true)).isTrue();
        assertThat(admit("{t}a")).isTrue();
        assertThat(admit("{s}a")).isFalse();
    }

    @Test
    void letsNothingFollowSeveralKeysThatAreStillArriving() {
        assertThat(window.admit(request("{s}a", "{s}b"), "taker", true)).isTrue();
        assertThat(window.admit(request("{s}a", "{s}b"), "taker", true)).isFalse();
    }

    private boolean admit(String... keys) {
        return window.admit(request(keys), "owner", false);
    }

    private static PipeRequest request(String... keys) {
        return new PipeRequest()
                .add(Requests.of("ANY"), 1, Stream.of(keys).map(Slice::of).toList());
    }
}
