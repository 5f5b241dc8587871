package dev.kermes.protocol.catalogue;

import dev.kermes.protocol.Integers;
import dev.kermes.protocol.resp.Request;
import java.util.List;
import java.util.function.IntConsumer;

/**
 * Where some of a command's keys stand among its arguments, and how it uses them.
 *
 * @param first the position of the first key, of the count of keys, or of the first place where the keyword can be
 * @param last for a range, the position of the last key; negative positions count from the end
 * @param access {@code RO}, {@code RW}, {@code OW} or {@code RM}, then words such as {@code access} and {@code update}
 */
public record KeySpec(Form form, int first, int last, int step, String keyword, List<String> access) {
    /** How the keys are found. */
    public enum Form {
        /** At fixed positions. */
        RANGE,
        /** After an argument that says how many there are. */
        COUNTED,
        /** One key, after the last use of a keyword. */
        KEYWORD
    }

    /** Reports the position of each key. Returns false if the request's count of keys cannot be right. */
    public boolean find(Request request, IntConsumer positions) {
        switch (form) {
            case RANGE -> {
                int end = last < 0 ? request.count() + last : Math.min(last, request.count() - 1);
                for (int position = first; position <= end; position += step) {
                    positions.accept(position);
                }
            }
            case COUNTED -> {
                long count = Integers.parse(request.argument(first));
                if (count < 1 || count >= request.count() - first) {
                    return false;
                }
                for (int i = 1; i <= count; i++) {
                    positions.accept(first + i);
                }
            }
            case KEYWORD -> {
                for (int position = request.count() - 2; position >= first; position--) {
                    if (request.argument(position).is(keyword)) {
                        positions.accept(position + 1);
                        break;
                    }
                }
            }
        }
        return true;
    }
}
