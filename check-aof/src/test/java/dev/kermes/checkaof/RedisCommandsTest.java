package dev.kermes.checkaof;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.catalogue.Catalogue;
import org.junit.jupiter.api.Test;

class RedisCommandsTest {
    @Test
    void listsNothingThatTheCatalogueHasInFull() {
        assertThat(RedisCommands.WRITES)
                .filteredOn(name -> Catalogue.standard().find(Slice.of(name)) != null)
                .isEmpty();
    }
}
