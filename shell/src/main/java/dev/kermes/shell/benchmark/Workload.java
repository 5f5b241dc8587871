package dev.kermes.shell.benchmark;

import dev.kermes.protocol.Slice;
import dev.kermes.shell.client.Requests;
import dev.kermes.shell.io.Failure;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One test: the request that it sends over and over, and the reply that it expects. Each char stands for one byte.
 *
 * @param placesPerNumber how many placeholders in a row get the same number, as a key and its value do
 * @param keyHasNumber whether the first number is part of the first key, and so picks the key's slot in a cluster
 */
record Workload(String title, String request, int placesPerNumber, boolean keyHasNumber, Expectation expected) {
    static final String NUMBER = "__rand_int__";
    static final String TAG = "{tag}";

    private static final int MAX_BATCH_BYTES = 1 << 30;

    static Workload of(String title, List<String> words, int placesPerNumber, Expectation expected, LoadPlan plan) {
        // An estimate, so that a request that is too large is never built.
        long bytes = words.stream().mapToLong(word -> word.length() + 16).sum();
        if (bytes * plan.pipeline() > MAX_BATCH_BYTES) {
            throw new Failure("A batch of " + words.get(0) + " would be larger than 1 GB. Lower -P or -d.");
        }
        String key = words.stream()
                .filter(word -> word.contains(TAG) || word.contains(NUMBER))
                .findFirst()
                .orElse("");
        String request = Requests.of(words).encoded(new Slice()).toString();
        return new Workload(title, request, placesPerNumber, key.contains(TAG) && key.contains(NUMBER), expected);
    }

    /** Where the request has this placeholder. */
    int[] placesOf(String placeholder) {
        return IntStream.iterate(
                        request.indexOf(placeholder),
                        at -> at >= 0,
                        at -> request.indexOf(placeholder, at + placeholder.length()))
                .toArray();
    }
}
