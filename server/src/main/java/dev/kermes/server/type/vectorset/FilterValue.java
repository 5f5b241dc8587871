package dev.kermes.server.type.vectorset;

import dev.kermes.protocol.Doubles;
import dev.kermes.protocol.Slice;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A value in a {@link Filter}. A truth is the number 1 or 0. */
sealed interface FilterValue {
    /** A longer text is no number. */
    int MAX_NUMBER_BYTES = 255;

    /** What is no number counts as 0. */
    default double number() {
        return 0;
    }

    boolean isTrue();

    /** Null equals only itself, texts compare as bytes, and all else as numbers. */
    default boolean isEqualTo(FilterValue other) {
        if (this instanceof Null || other instanceof Null || (this instanceof Text && other instanceof Text)) {
            return equals(other);
        }
        return number() == other.number();
    }

    /** The operator {@code in}, with this on its right. */
    default boolean contains(FilterValue part) {
        return false;
    }

    record Null() implements FilterValue {
        static final Null NULL = new Null();

        @Override
        public boolean isTrue() {
            return false;
        }
    }

    record Numeric(double number) implements FilterValue {
        private static final Numeric TRUE = new Numeric(1);
        private static final Numeric FALSE = new Numeric(0);

        static Numeric of(boolean truth) {
            return truth ? TRUE : FALSE;
        }

        @Override
        public boolean isTrue() {
            return number != 0;
        }
    }

    record Text(Slice bytes) implements FilterValue {
        @Override
        public double number() {
            double number = bytes.length() > MAX_NUMBER_BYTES ? 0 : Doubles.parseLeniently(bytes);
            return Double.isNaN(number) ? 0 : number;
        }

        @Override
        public boolean isTrue() {
            return bytes.length() > 0;
        }

        /** Unlike the JDK's search, Netty's takes linear time. */
        @Override
        public boolean contains(FilterValue part) {
            return part instanceof Text text && ByteBufUtil.indexOf(text.buffer(), buffer()) >= 0;
        }

        private ByteBuf buffer() {
            return Unpooled.wrappedBuffer(bytes.array(), bytes.offset(), bytes.length());
        }
    }

    /** An array among the attributes. */
    record Array(List<FilterValue> items) implements FilterValue {
        @Override
        public boolean isTrue() {
            return true;
        }

        @Override
        public boolean contains(FilterValue part) {
            return items.stream().anyMatch(part::isEqualTo);
        }
    }

    /** A list of texts and numbers in an expression. It may be long, and is searched for every candidate. */
    final class Choices implements FilterValue {
        private final Set<Slice> texts = new HashSet<>();
        private final Set<Double> numbers = new HashSet<>();
        private final Set<Double> numbersOfTexts = new HashSet<>();

        void add(FilterValue choice) {
            if (choice instanceof Text text) {
                texts.add(text.bytes);
                numbersOfTexts.add(key(text));
            } else {
                numbers.add(key(choice));
            }
        }

        @Override
        public boolean isTrue() {
            return true;
        }

        @Override
        public boolean contains(FilterValue part) {
            if (part instanceof Text text) {
                return texts.contains(text.bytes) || (!numbers.isEmpty() && numbers.contains(key(text)));
            }
            return !(part instanceof Null) && (numbers.contains(key(part)) || numbersOfTexts.contains(key(part)));
        }

        /** Adding zero takes the sign off a zero. */
        private static double key(FilterValue operand) {
            return operand.number() + 0.0;
        }
    }
}
