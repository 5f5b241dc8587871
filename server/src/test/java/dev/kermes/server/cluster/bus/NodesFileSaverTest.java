package dev.kermes.server.cluster.bus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import org.junit.jupiter.api.Test;

class NodesFileSaverTest {
    private final Deployment deployment = new Deployment(3, 0);
    private final SimulatedNode node = deployment.node(0);

    @Test
    void aKnownNodeStartsOnAFullDiskAndSavesOnceThereIsRoom() throws IOException {
        String id = node.id();
        node.crash(false);
        node.isDiskFull = true;
        node.bus = new Bus(node, node, node.file);
        node.file = "";
        node.isUp = true;
        node.bus.start();
        deployment.runFor(5000);
        assertThat(node.bus.isOk()).isTrue();

        node.isDiskFull = false;
        deployment.runFor(2000);
        assertThat(node.file).startsWith(id);
    }

    @Test
    void aNewNodeDoesNotStartWithAnIdThatItCannotKeep() {
        node.isDiskFull = true;
        assertThatIOException().isThrownBy(() -> new Bus(node, node, ""));
    }
}
