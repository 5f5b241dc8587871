package dev.kermes.protocol.resp;

import dev.kermes.benchmarks.Microbenchmark;
import dev.kermes.protocol.Slice;
import java.util.Collections;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/** The time for one request of a pipeline. */
@OperationsPerInvocation(RequestParserBenchmark.PIPELINE)
public class RequestParserBenchmark extends Microbenchmark {
    static final int PIPELINE = 32;
    private static final Slice KEY = Slice.of("key:000000012345");

    private final RequestParser parser = new RequestParser();
    private final Request request = new Request();
    private final byte[] gets = pipeline("GET", List.of(KEY));
    private final byte[] sets = pipeline("SET", List.of(KEY, Slice.of("v".repeat(100))));
    private final byte[] mgets = pipeline("MGET", Collections.nCopies(100, KEY));
    private final byte[] inlineGets = repeat("GET " + KEY + "\r\n");

    @Benchmark
    public int get() throws ProtocolException {
        return parse(gets);
    }

    @Benchmark
    public int set() throws ProtocolException {
        return parse(sets);
    }

    @Benchmark
    public int mgetOfHundred() throws ProtocolException {
        return parse(mgets);
    }

    @Benchmark
    public int inlineGet() throws ProtocolException {
        return parse(inlineGets);
    }

    private int parse(byte[] bytes) throws ProtocolException {
        int arguments = 0;
        for (int at = 0; at < bytes.length; arguments += request.count()) {
            at = parser.parse(bytes, at, bytes.length, request);
        }
        return arguments;
    }

    private static byte[] pipeline(String name, List<Slice> arguments) {
        return repeat(new CommandEncoder().encode(name, arguments).toString());
    }

    private static byte[] repeat(String request) {
        return Slice.of(request.repeat(PIPELINE)).toBytes();
    }
}
