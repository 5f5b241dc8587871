package dev.kermes.server.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.Bulk;
import dev.kermes.server.TestServer;
import dev.kermes.testkit.Await;
import dev.kermes.testkit.Client;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class MemoryReportTest {
    private static final long MB = 1 << 20;

    @AutoClose
    private final TestServer server = new TestServer();

    private final Client client = server.client();

    @Test
    void thePartsAddUp() {
        Bulk.run(client, "SET key:# 12345678901234567890 EX 100", 10_000, 20_000);
        long blockBytes = 56; // Header and deadline 20, key 9, value 20, padding 7.
        assertThat(info("used_memory_dataset")).isEqualTo(10_000 * blockBytes);
        assertThat(client.run("MEMORY STATS"))
                .contains(
                        "\"total.allocated\", :" + info("used_memory"),
                        "\"overhead.total\", :" + info("used_memory_overhead"),
                        "\"keys.count\", :10000",
                        "\"overhead.hashtable.expires\", :" + 79 * 2048);
        assertThat(client.call("MEMORY", "MALLOC-STATS").text()).containsPattern(" 56 +9 +10530 +10000\n");
        assertThat(List.of("allocator_allocated", "allocator_active", "allocator_resident", "allocator_reserved"))
                .map(this::info)
                .isSorted();
        long peak = info("used_memory");
        server.check("FLUSHALL");
        assertThat(info("used_memory")).isEqualTo(info("used_memory_startup"));
        assertThat(info("used_memory_peak")).isGreaterThanOrEqualTo(peak);
    }

    @Test
    void staleKeysAndTimeOverTheLimitAreTold() {
        server.check("DEBUG SET-ACTIVE-EXPIRE 0\nSET a v EX 1\nSET b v EX 100\nCONFIG SET maxmemory 1\nPING");
        server.advanceMs(2000);
        assertThat(client.info("expired_stale_perc")).isEqualTo("50.00");
        assertThat(info("current_eviction_exceeded_time")).isEqualTo(2000);
        server.check("CONFIG SET maxmemory 0");
        server.awaitInfo("current_eviction_exceeded_time", 0);
        assertThat(info("total_eviction_exceeded_time")).isEqualTo(2000);
    }

    @Test
    void theDoctorNamesWhatIsAmiss() {
        assertThat(server.run("MEMORY DOCTOR")).contains("No problem");
        server.check("DEBUG POPULATE 1000\nCONFIG SET maxmemory 10kb");
        assertThat(server.run("MEMORY DOCTOR")).contains("choose a maxmemory-policy");
        server.check("CONFIG SET maxmemory-policy volatile-lru");
        assertThat(server.run("MEMORY DOCTOR")).contains("only keys that expire");
    }

    @Test
    void aPurgeClosesGapsThatAreOtherwiseLeft() {
        server.check("DEBUG POPULATE 3000 key 1000");
        for (int digit = 1; digit <= 9; digit++) {
            Bulk.run(client, "DEL key:#" + digit, 0, 300);
        }
        assertThat(info("allocator_active")).isGreaterThan(3 * MB);
        server.check("MEMORY PURGE -> +OK");
        Await.until("pages are emptied", () -> info("allocator_active") < MB);
    }

    @Test
    void memoryGoesBackToTheSystemAfterAFlush() {
        server.check("DEBUG POPULATE 100000 key 1000\nFLUSHALL ASYNC");
        server.awaitInfo("allocator_reserved", 4 * MB);
    }

    private long info(String field) {
        return Bulk.info(client, field);
    }
}
