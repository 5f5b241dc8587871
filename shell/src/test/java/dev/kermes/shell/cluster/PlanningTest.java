package dev.kermes.shell.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What is decided before any node is touched. */
class PlanningTest {
    @Test
    void placesCopiesOfASlotOnDifferentHostsWhereThatCanBeDone() {
        Random random = new Random(1);
        for (int round = 0; round < 300; round++) {
            int copies = 1 + random.nextInt(3);
            int hostCount = 3 + random.nextInt(4);
            int perHost = copies * (1 + random.nextInt(3));
            List<String> hosts = new ArrayList<>();
            IntStream.range(0, hostCount * perHost).forEach(node -> hosts.add("host" + node / perHost));
            Collections.shuffle(hosts, random);
            List<List<Integer>> shards = ReplicaPlacement.of(hosts, hosts.size() / copies);
            assertThat(shards.stream().flatMap(List::stream))
                    .hasSameSizeAs(hosts)
                    .doesNotHaveDuplicates();
            assertThat(shards)
                    .allSatisfy(shard -> assertThat(shard.stream().map(hosts::get))
                            .hasSize(copies)
                            .doesNotHaveDuplicates());
        }
    }

    @Test
    void spreadsPrimariesOverUnevenHosts() {
        List<String> hosts = List.of("a", "a", "a", "b", "b", "c");
        assertThat(ReplicaPlacement.of(hosts, 3).stream()
                        .map(shard -> hosts.get(shard.get(0)) + hosts.get(shard.get(1))))
                .containsExactly("ab", "ba", "ca");
    }

    @Test
    void sharesAddUpAndFollowTheWeights() {
        Random random = new Random(2);
        for (int round = 0; round < 1000; round++) {
            double[] weights = random.ints(1 + random.nextInt(20), 0, 4)
                    .mapToDouble(n -> n / 10.0)
                    .toArray();
            weights[0] += 0.1;
            int[] shares = SlotShares.of(16384, weights);
            double sum = Arrays.stream(weights).sum();
            assertThat(Arrays.stream(shares).sum()).isEqualTo(16384);
            IntStream.range(0, shares.length)
                    .forEach(i -> assertThat(Math.abs(shares[i] - 16384 * weights[i] / sum))
                            .isLessThan(1));
        }
    }

    @Test
    void readsAddressesAsPeopleAndNodesSpellThem() {
        assertThat(List.of("::1:7000", "[::1]:7000", "::1:7000@17000"))
                .allMatch(text -> HostPort.parse(text).equals(new HostPort("::1", 7000)));
        String id = "a".repeat(40);
        String line =
                id + " ::1:7000@17000,db.example,shard-id=b myself,master - 0 0 3 connected 0-9 20 [20->-" + id + "]";
        assertThat(NodeEntry.parse(line)).isNotNull().satisfies(member -> {
            assertThat(member.address()).isEqualTo(new HostPort("::1", 7000));
            assertThat(Console.ranges(member.slots())).isEqualTo("[0-9],[20]");
            assertThat(member.migrating()).containsEntry(20, id);
        });
        assertThat(NodeEntry.parse(line.replace("0-9", "0-16384"))).isNull();
    }
}
