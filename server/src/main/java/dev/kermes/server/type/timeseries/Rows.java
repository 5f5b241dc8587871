package dev.kermes.server.type.timeseries;

/** Takes the result of a range query: samples, or buckets with a value for each aggregator. */
interface Rows {
    /** The array is used again for the next row. */
    void add(long timestamp, double[] values);
}
