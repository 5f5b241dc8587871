package dev.kermes.shell.benchmark;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.kermes.protocol.Slice;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** A pipeline of a run's requests, which one thread's connections share. Only the placeholders are written again. */
final class PipelineBuffer {
    private final TestRun run;
    private final Workload workload;
    private final ByteBuffer bytes;
    private final int requestBytes;
    private final int[] numberPlaces;
    private final int[] tagPlaces;
    private final ByteBuffer expectedText;

    PipelineBuffer(TestRun run, LoadPlan plan) {
        this.run = run;
        workload = run.workload();
        byte[] request = workload.request().getBytes(ISO_8859_1);
        requestBytes = request.length;
        bytes = ByteBuffer.allocateDirect(requestBytes * plan.pipeline());
        while (bytes.hasRemaining()) {
            bytes.put(request);
        }
        numberPlaces = plan.range() > 0 ? workload.placesOf(Workload.NUMBER) : new int[0];
        tagPlaces = workload.placesOf(Workload.TAG);
        Slice text = workload.expected().text();
        expectedText = ByteBuffer.wrap(text == null ? new byte[0] : text.toBytes());
    }

    TestRun run() {
        return run;
    }

    /** These requests of a node. The result is valid until the next call. */
    ByteBuffer render(LoadTarget node, long first, int count) {
        bytes.limit(count * requestBytes);
        for (int i = 0; i < count; i++) {
            putNumbers(node, first + i, i * requestBytes);
            if (node.tags().length() > 0) {
                putTags(node, first + i, i * requestBytes);
            }
        }
        return bytes;
    }

    /** Whether the text of a reply is the one that this request must get. */
    boolean isExpectedText(LoadTarget node, long request, byte[] reply, int start, int end) {
        if (workload.expected().numbered()) {
            Digits.put(expectedText, 0, run.number(node, request, 0));
        }
        return Arrays.equals(reply, start, end, expectedText.array(), 0, expectedText.capacity());
    }

    private void putNumbers(LoadTarget node, long request, int start) {
        for (int place = 0, draw = 0; place < numberPlaces.length; draw++) {
            long number = run.number(node, request, draw);
            for (int same = 0; same < workload.placesPerNumber(); same++) {
                Digits.put(bytes, start + numberPlaces[place++], number);
            }
        }
    }

    /** All keys of a request get one tag, since they must share a slot. */
    private void putTags(LoadTarget node, long request, int start) {
        long choice = workload.keyHasNumber() && numberPlaces.length > 0 ? run.number(node, request, 0) : 0;
        int tag = (int) (choice / node.count() % (node.tags().length() / LoadTarget.TAG_BYTES)) * LoadTarget.TAG_BYTES;
        for (int place : tagPlaces) {
            bytes.put(start + place + 1, node.tags().array(), tag, LoadTarget.TAG_BYTES);
        }
    }
}
