package dev.kermes.server.keyspace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kermes.protocol.Slice;
import dev.kermes.server.DataTypes;
import dev.kermes.server.memory.Memory;
import dev.kermes.server.value.EncodingLimits;
import dev.kermes.server.value.StringType;
import dev.kermes.server.value.StringValue;
import java.time.Instant;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ViewLifetimeTest {
    private static final Slice KEY = Slice.of("key");

    @AutoClose
    private final Memory memory = new Memory(1 << 30, 1);

    private final Keyspace keys =
            new Keyspace(memory, DataTypes.REGISTRY, new EncodingLimits(), () -> Instant.EPOCH, 1, false);

    @Test
    void aValueChangesOnlyThroughAnEdit() {
        keys.setString(KEY, null, Slice.of("old"), Entry.NO_DEADLINE);
        keys.context().select(0);
        StringValue read = keys.read(KEY, StringType.STRING);
        assertThatThrownBy(() -> read.set(Slice.of("bad"))).isInstanceOf(AssertionError.class);
        assertThat(read.bytes()).isEqualTo(Slice.of("old"));

        try (Edit<StringValue> edit = keys.edit(KEY, StringType.STRING)) {
            edit.value().set(Slice.of("new"));
            edit.changed(Event.SET);
        }
        assertThat(keys.read(KEY, StringType.STRING).bytes()).isEqualTo(Slice.of("new"));
    }

    @Test
    void aViewFailsOnceItsCommandHasEnded() {
        keys.setString(KEY, null, Slice.of("value"), Entry.NO_DEADLINE);
        keys.context().select(0);
        Entry entry = keys.read(KEY);
        StringValue kept = entry.as(StringType.STRING);
        assertThat(kept.bytes()).isEqualTo(Slice.of("value"));

        keys.context().select(0);
        assertThat(keys.read(KEY, StringType.STRING).bytes()).isEqualTo(Slice.of("value"));
        assertThatThrownBy(kept::bytes).isInstanceOf(AssertionError.class);
        assertThatThrownBy(entry::deadlineMs).isInstanceOf(AssertionError.class);
    }
}
