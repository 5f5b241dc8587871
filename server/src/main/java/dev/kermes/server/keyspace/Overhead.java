package dev.kermes.server.keyspace;

/** The bytes that a database spends on its index and on its list of deadlines. */
public record Overhead(long index, long deadlines) {
    public static Overhead of(Keyspace keyspace, int number) {
        Database database = keyspace.database(number);
        return new Overhead(database.indexBytes(), database.deadlines.bytes());
    }
}
