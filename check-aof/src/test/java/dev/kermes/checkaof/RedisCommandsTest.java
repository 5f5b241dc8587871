package dev.kermes.checkaof;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.catalogue.Catalogue;
import dev.kermes.protocol.catalogue.CommandSpec;
import org.junit.jupiter.api.Test;

class RedisCommandsTest {
    @Test
    void listsNothingThatTheCatalogueHasInFull() {
        assertThat(RedisCommands.WRITES)
                .filteredOn(name -> Catalogue.standard().find(Slice.of(name)) != null)
                .containsExactly("FUNCTION");
        CommandSpec function = Catalogue.standard().find(Slice.of("FUNCTION"));
        assertThat(function.subcommand(Slice.of("LOAD"))).isNull();
    }
}
