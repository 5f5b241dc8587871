package dev.kermes.server.type.timeseries;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.rdb.timeseries.Aggregator;
import dev.kermes.server.Bulk;
import dev.kermes.server.TestServer;
import dev.kermes.testkit.Client;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimeSeriesCommandsTest {
    @AutoClose
    private final TestServer server = new TestServer();

    @Test
    void samplesAreAddedReadAndRemoved() {
        server.check("""
                TS.ADD k 10 1.5 -> :10
                TS.ADD k * 2 -> :1900000000000
                TS.MADD k 5 0.5 k 10 9 none 1 1 -> [:5, -ERR TSDB: Error at upsert, update is not supported when DUPLICATE_POLICY is set to BLOCK mode, or either current or new value is NaN and DUPLICATE_POLICY is MAX/MIN/SUM, -ERR TSDB: the key is not a TSDB key]
                TS.ADD k 10 1 ON_DUPLICATE sum -> :10
                TS.INCRBY k 3 -> :1900000000000
                TS.DECRBY k 1 TIMESTAMP 7 -> -TSDB: timestamp must be equal to or higher than the maximum existing timestamp
                TS.RANGE k - + -> [[:5, +5E-1], [:10, +2.5], [:1900000000000, +5]]
                TS.REVRANGE k 0 99 COUNT 1 -> [[:10, +2.5]]
                TS.RANGE k - + FILTER_BY_TS 10 5 6 FILTER_BY_VALUE 1 9 -> [[:10, +2.5]]
                TS.DEL k 6 + -> :2
                TS.GET k -> [:5, +5E-1]
                TS.DEL k - + -> :1
                TS.GET k -> []
                TYPE k -> +TSDB-TYPE
                """);
    }

    @ParameterizedTest
    @CsvSource({
        "0.25, 2.5E-1",
        "-0, -0",
        "1e15, 1000000000000000",
        "5e15, 5E15",
        "9007199254740994, 9007199254740994",
        "123456789012345678, 1.2345678901234568E17",
        "-1.5e-7, -1.5E-7",
        "12345678.125, 12345678.125",
        "0.000123456789, 1.23456789E-4",
        "1.0000000000000002, 1.0000000000000002",
        "-NaN, NaN",
        "1e-400, 0"
    })
    void valuesAreSpelledAsTheModuleDoes(String given, String shown) {
        server.check("TS.ADD k 1 " + given + "\nTS.GET k -> [:1, +" + shown + "]");
    }

    @Test
    void badInputIsRefusedAndMakesNoKey() {
        for (String value : List.of("inf", "1e999", "+1", ".5", "1.", "01", "0x1", "1e", "-")) {
            server.check("TS.ADD k 1 " + value + " -> -ERR TSDB: invalid value");
        }
        server.check("""
                TS.ADD k -1 1 -> -ERR TSDB: invalid timestamp, must be a nonnegative integer
                TS.INCRBY k 1 TIMESTAMP -> -ERR TSDB: invalid timestamp
                TS.ADD k 1 1 LABELS a x,y -> -ERR TSDB: Couldn't parse LABELS
                TS.CREATE k CHUNK_SIZE 50 -> -ERR TSDB: CHUNK_SIZE value must be a multiple of 8 in the range [48 .. 1048576]
                TS.CREATE k IGNORE 1 -> -ERR TSDB: Couldn't parse IGNORE
                TS.RANGE k - + -> -ERR TSDB: the key does not exist
                TS.QUERYINDEX a!=b -> -ERR TSDB: please provide at least one matcher
                TS.QUERYINDEX a=(b -> -ERR TSDB: failed parsing labels
                DBSIZE -> :0
                SET k 1
                TS.GET k -> -ERR WRONGTYPE Operation against a key holding the wrong kind of value
                """);
    }

    @Test
    void randomWordsNeverCauseAnInternalError() {
        String[] words =
                ("a b d - + * 0 1 7 -1 9223372036854775807 nan inf x=1 x!= x=(1,2) x=( LABELS x RETENTION CHUNK_SIZE 48 ENCODING"
                                + " IGNORE ON_DUPLICATE sum TIMESTAMP LATEST COUNT ALIGN AGGREGATION twa avg,last EMPTY BUCKETTIMESTAMP FILTER"
                                + " FILTER_BY_TS FILTER_BY_VALUE WITHLABELS SELECTED_LABELS GROUPBY REDUCE")
                        .split(" ", -1);
        List<String> commands = List.of(
                "TS.ADD a 9223372036854775807 1 RETENTION 0 LABELS x 1",
                "TS.ADD a 5 2 ON_DUPLICATE sum LABELS x 1",
                "TS.INCRBY b 1e308 TIMESTAMP 7 LABELS x 1",
                "TS.CREATE d LABELS x 2",
                "TS.ALTER a IGNORE 1 1",
                "TS.MADD a 1 1 b 9 2",
                "TS.DEL a 1 7",
                "TS.CREATERULE a d AGGREGATION twa 7 1",
                "TS.DELETERULE a d",
                "TS.INFO a DEBUG",
                "RENAME a b",
                "DEL a",
                "TS.RANGE a 0 + COUNT 9 ALIGN 1 AGGREGATION twa 7 BUCKETTIMESTAMP + EMPTY",
                "TS.REVRANGE d 1 + LATEST COUNT 9 FILTER_BY_TS 0 1 AGGREGATION twa 1 EMPTY",
                "TS.MREVRANGE - + SELECTED_LABELS x AGGREGATION avg 7 FILTER x=1 GROUPBY x REDUCE sum",
                "TS.MGET LATEST FILTER x=(1,2)");
        Random random = new Random(1);
        int accepted = 0;
        for (int round = 0; round < 6000; round++) {
            List<String> command = new ArrayList<>(
                    List.of(commands.get(random.nextInt(commands.size())).split(" ", -1)));
            for (int changes = random.nextInt(3); changes > 0; changes--) {
                command.set(1 + random.nextInt(command.size() - 1), words[random.nextInt(words.length)]);
            }
            Client.Value reply = server.client()
                    .call(command.subList(0, command.size() - random.nextInt(9) / 8)
                            .toArray());
            assertThat(reply.toString()).as(command.toString()).doesNotContain("internal error");
            accepted += reply.type() == '-' ? 0 : 1;
        }
        assertThat(accepted).isGreaterThan(1500);
    }

    @Test
    void retentionAndIgnoreDropSamples() {
        server.check("""
                TS.CREATE k RETENTION 100 DUPLICATE_POLICY last IGNORE 10 0.5
                TS.MADD k 1 1 k 200 1 k 205 1.5 k 206 2 k 217 2 -> [:1, :200, :200, :206, :217]
                TS.ADD k 116 1 -> -ERR TSDB: Timestamp is older than retention
                TS.RANGE k - + -> [[:200, +1], [:206, +2], [:217, +2]]
                TS.ALTER k RETENTION 15
                """);
        assertThat(server.run("TS.INFO k")).contains("+totalSamples, :2,", "+firstTimestamp, :206,");
        Bulk.run(server.client(), "TS.ADD short # # RETENTION 50 CHUNK_SIZE 48", 0, 5000);
        assertThat(Long.parseLong(
                        server.client().call("MEMORY", "USAGE", "short").text()))
                .isLessThan(1000);
    }

    /** The expected replies are those of RedisTimeSeries 8.8. */
    @Test
    void bucketsAreAlignedFilledAndWeighted() {
        server.check("""
                TS.CREATE k
                TS.MADD k 10 1 k 14 3 k 22 nan k 45 8 k 48 2
                TS.RANGE k - + AGGREGATION avg,countall,last 10 EMPTY -> [[:10, +2, +2, +3], [:20, +NaN, +1, +3], [:30, +NaN, +0, +3], [:40, +5, +2, +2]]
                TS.RANGE k 12 50 ALIGN - AGGREGATION sum 20 BUCKETTIMESTAMP mid -> [[:22, +3], [:42, +10]]
                TS.REVRANGE k - + AGGREGATION range 10 -> [[:40, +6], [:10, +2]]
                TS.RANGE k - + ALIGN 15 AGGREGATION count 100 -> [[:0, +2], [:15, +2]]
                TS.CREATE line
                TS.MADD line 0 0 line 8 8 line 40 40
                TS.RANGE line 4 29 AGGREGATION twa 10 EMPTY -> [[:0, +7], [:10, +15], [:20, +24.5]]
                TS.REVRANGE line 4 29 AGGREGATION twa 10 EMPTY -> [[:20, +24.5], [:10, +15], [:0, +7]]
                """);
    }

    @Test
    void emptyBucketsHaveALimit() {
        server.check("""
                TS.ADD k 0 1 LABELS a b
                TS.ADD k 9223372036854775807 2
                TS.RANGE k - + COUNT 2 AGGREGATION sum 1 EMPTY -> [[:0, +1], [:1, +0]]
                """);
        for (String query : List.of(
                "TS.RANGE k - + AGGREGATION sum 1 EMPTY",
                "TS.REVRANGE k 5 999999999999 AGGREGATION twa 1 EMPTY",
                "TS.MREVRANGE - + COUNT 1 AGGREGATION sum 1 EMPTY FILTER a=b GROUPBY a REDUCE sum")) {
            assertThat(server.run(query)).startsWith("-ERR TSDB: EMPTY would report more than 10000000 empty buckets");
        }
    }

    @Test
    void seriesAreChosenAndGroupedByLabels() {
        server.check("""
                TS.ADD b 1 5 LABELS kind t floor 1
                TS.ADD a 1 2 LABELS kind t floor 1 url x=y
                TS.ADD c 2 7 LABELS kind h
                TS.ADD a 3 4
                TS.QUERYINDEX kind=(t,h) url= -> ["b", "c"]
                TS.QUERYINDEX url=x=y -> ["a"]
                TS.MGET SELECTED_LABELS FLOOR FILTER kind=(t,h) url!=x=y -> [["b", [["floor", "1"]], [:1, +5]], ["c", [["FLOOR", nil]], [:2, +7]]]
                TS.MREVRANGE - + WITHLABELS FILTER kind=(t,h) GROUPBY floor REDUCE sum -> [["floor=1", [["floor", "1"], ["__reducer__", "sum"], ["__source__", "a,b"]], [[:3, +4], [:1, +7]]]]
                TS.MREVRANGE - + COUNT 1 AGGREGATION max 2 FILTER kind=t GROUPBY kind REDUCE count -> [["kind=t", [], [[:2, +1]]]]
                HELLO 3
                TS.QUERYINDEX kind=h -> ~["c"]
                TS.MRANGE - + WITHLABELS AGGREGATION min 9 FILTER kind=h -> %["c", [%["kind", "h"], %["aggregators", ["min"]], [[:0, ,7]]]]
                TS.MRANGE - + COUNT 1 FILTER floor!= kind=t GROUPBY kind REDUCE avg -> %["kind=t", [%[], %["reducers", ["avg"]], %["sources", ["a", "b"]], [[:1, ,3.5]]]]
                """);
    }

    @Test
    void aUserFindsOnlyTheKeysThatItMayRead() {
        server.check("""
                TS.ADD mine 1 1 LABELS kind t own yes
                TS.ADD other 1 2 LABELS kind t
                ACL SETUSER ann on nopass +@timeseries ~mine %W~other
                AUTH ann x
                TS.QUERYINDEX kind=t -> ["mine"]
                TS.MGET FILTER kind=t own!= -> [["mine", [], [:1, +1]]]
                """);
        for (String query : List.of(
                "TS.MGET FILTER kind=t",
                "TS.MRANGE - + FILTER kind=t GROUPBY kind REDUCE max",
                "TS.CREATERULE other mine AGGREGATION max 1")) {
            assertThat(server.run(query)).startsWith("-NOPERM");
        }
    }

    @Test
    void oneSelectorMustAllowAQueryWithItsDatabaseAndKeys() {
        server.check("TS.ADD mine 1 1 LABELS kind t\nTS.ADD other 1 2 LABELS kind t");
        Client ann = server.connect();
        for (String selector : List.of("(~* +exists)", "(~* +@all db=1)")) {
            server.check("ACL SETUSER ann reset on nopass +@all ~mine " + selector + " -> +OK");
            TestServer.check(ann, "AUTH ann x\nTS.QUERYINDEX kind=t -> [\"mine\"]");
            assertThat(ann.run("TS.MGET FILTER kind=t")).startsWith("-NOPERM");
            assertThat(ann.run("EVAL return(redis.pcall('TS.MRANGE','-','+','FILTER','kind=t')) 0"))
                    .startsWith("-NOPERM");
        }
        server.check("ACL SETUSER ann reset on nopass +@all ~* db=1");
        for (String query : List.of("QUERYINDEX", "MGET FILTER", "MRANGE - + FILTER", "MREVRANGE - + FILTER")) {
            assertThat(ann.run("TS." + query + " kind=t")).startsWith("-NOPERM");
        }
    }

    @Test
    void aRuleWritesItsDestinationAsAnyCommandWould() {
        Client other = server.connect();
        Client listener = server.connect();
        server.check(
                "TS.CREATE k\nTS.CREATE sums\nTS.CREATERULE k sums AGGREGATION sum 10\nCONFIG SET notify-keyspace-events Ed");
        listener.run("PSUBSCRIBE *");
        other.run("WATCH sums");
        server.check("""
                TS.MADD k 1 1 k 2 2 k 11 4
                TS.RANGE sums - + -> [[:0, +3]]
                TS.REVRANGE sums - + LATEST -> [[:10, +4], [:0, +3]]
                TS.GET sums LATEST -> [:10, +4]
                TS.CREATERULE sums k AGGREGATION sum 10 -> -ERR TSDB: the source key already has a source rule
                """);
        TestServer.check(other, "MULTI\nEXEC -> nil-array");
        assertThat(Stream.generate(
                                () -> String.join(" ", listener.read().texts().subList(2, 4)))
                        .limit(4))
                .containsExactly(
                        "__keyevent@0__:ts.add k",
                        "__keyevent@0__:ts.add k",
                        "__keyevent@0__:ts.add:dest sums",
                        "__keyevent@0__:ts.add k");
    }

    @Test
    void aRuleFollowsARenameAndEndsWithEitherKey() {
        server.check("""
                TS.CREATE k
                TS.CREATE sums
                TS.CREATERULE k sums AGGREGATION sum 10
                TS.ADD k 1 1
                RENAME k source
                RENAME sums destination
                COPY source copy
                TS.ADD copy 15 9
                TS.ADD source 11 2
                TS.RANGE destination - + LATEST -> [[:0, +1], [:10, +2]]
                DEL destination
                TS.CREATE destination
                TS.ADD source 21 3
                TS.RANGE destination - + LATEST -> []
                TS.DELETERULE source destination -> -ERR TSDB: compaction rule does not exist
                TS.CREATERULE source destination AGGREGATION max 10
                """);
        assertThat(server.run("TS.INFO source")).contains("+rules, [[\"destination\", :10, +MAX, :0]]");
        server.client()
                .call(
                        "RESTORE",
                        "source",
                        0,
                        server.client().call("DUMP", "source").text(),
                        "REPLACE");
        assertThat(server.run("TS.INFO destination")).contains("+sourceKey, nil");
        server.check("TS.CREATERULE source destination AGGREGATION max 10\nRENAME source destination");
        assertThat(server.run("TS.INFO destination")).contains("+sourceKey, nil, +rules, []");
    }

    @Test
    void theDirectivesDescribeNewSeries() {
        server.check("""
                CONFIG SET ts-compaction-policy max:60s:0;AVG:1h:7d:30M ts-retention-policy 5000000 ts-duplicate-policy MAX ts-ignore-max-val-diff 1e-9
                CONFIG GET ts-compaction-policy -> ["ts-compaction-policy", "max:1M:0d;avg:1h:7d:30M"]
                CONFIG GET ts-ignore-max-val-diff -> ["ts-ignore-max-val-diff", "1e-9"]
                TS.ADD k 1 5 LABELS a b
                TS.MADD k 1 3 k 60000 1
                TS.QUERYINDEX a=b -> ["k", "k_AVG_3600000_1800000", "k_MAX_60000"]
                TS.MGET FILTER aggregation=MAX time_bucket=60000 -> [["k_MAX_60000", [], [:0, +5]]]
                """);
        for (Aggregator aggregator : Aggregator.values()) {
            server.check(
                    "CONFIG SET ts-compaction-policy " + aggregator.label() + ":1s:0\nTS.ADD " + aggregator + " 1 1");
        }
        assertThat(server.run("CONFIG SET ts-compaction-policy max:0s:1d")).contains("Invalid compaction policy");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "21.5",
                "i",
                "200000 + 50 * i + i * i % 37",
                "math.floor(215 + 40 * math.sin(i / 300) + i * i % 3) / 10"
            })
    void aRegularSeriesTakesUnderTwoBytesASample(String value) {
        server.client()
                .call(
                        "EVAL",
                        "for i=1,20000 do redis.call('TS.ADD', 'k', 1900000000000 + 1000 * i, tostring(" + value
                                + ")) end",
                        0);
        assertThat(server.run("TS.INFO k")).contains("+totalSamples, :20000,");
        assertThat(Long.parseLong(server.client().call("MEMORY", "USAGE", "k").text()))
                .isLessThan(40_000);
    }
}
