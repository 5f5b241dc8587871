package dev.kermes.server.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kermes.protocol.Doubles;
import dev.kermes.protocol.Integers;
import dev.kermes.protocol.Slice;
import java.math.BigDecimal;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * How a directive's value is read and shown. In the text, each char stands for one byte.
 *
 * @param takesSeveralWords whether a config line may have more than one word after the name
 */
public record ValueFormat<T>(Parser<T> parser, Function<T, String> printer, boolean takesSeveralWords) {
    /** A few directives build on their present value, which is null while their default is read. */
    public interface Parser<T> {
        T parse(String text, @Nullable T present);
    }

    record OneOf(List<String> words) implements Parser<String> {
        @Override
        public String parse(String text, @Nullable String present) {
            return words.stream()
                    .filter(text::equalsIgnoreCase)
                    .findFirst()
                    .orElseThrow(() ->
                            new BadSetting("argument(s) must be one of the following: " + String.join(", ", words)));
        }
    }

    private static final Pattern SIZE = Pattern.compile("(\\d{1,19})([kmg]?)(b?)", Pattern.CASE_INSENSITIVE);

    static final ValueFormat<Long> COUNT = integer(0, Integer.MAX_VALUE);
    static final ValueFormat<Long> LARGE_COUNT = integer(0, Long.MAX_VALUE);
    static final ValueFormat<Long> POSITIVE = integer(1, Integer.MAX_VALUE);
    static final ValueFormat<Long> PORT = integer(0, 65535);
    static final ValueFormat<Long> BYTES = bytes(0, Long.MAX_VALUE);
    static final ValueFormat<String> PERMISSION = oneOf("no", "yes", "local");
    static final ValueFormat<List<String>> WORDS = ofWords(words -> words, words -> String.join(" ", words));

    /** A percentage is kept as a negative number. */
    static final ValueFormat<Long> BYTES_OR_PERCENT =
            of(ValueFormat::bytesOrPercent, number -> number < 0 ? -number + "%" : number.toString());

    static final ValueFormat<String> TEXT = of(text -> text, text -> text);
    static final ValueFormat<String> ONE_LINE =
            TEXT.matching("\\P{Cntrl}*", "argument must have no control characters");

    // These three go into a cluster's messages and its nodes.conf, where other characters have a meaning.
    static final ValueFormat<String> NODE_ADDRESS = TEXT.matching(
                    "[\\w.:%-]*",
                    "argument must be an IP address, or a name of alphanumeric characters, hyphens or dots")
            .matching(".{0,45}", "argument must be an address of at most 45 characters");
    static final ValueFormat<String> HOST_NAME = TEXT.matching(".{0,255}", "Hostnames must be less than 256 characters")
            .matching("[\\p{Alnum}.-]*", "Hostnames may only contain alphanumeric characters, hyphens or dots");
    static final ValueFormat<String> ONE_WORD = TEXT.matching("\\p{Graph}{1,255}", "argument must be one word");
    static final ValueFormat<String> NODE_NAME =
            TEXT.matching("[\\w./\\x80-\\xff-]{0,255}", "Announced human node name contained invalid character");

    static final ValueFormat<Boolean> YES_NO = of(
            text -> switch (text.toLowerCase(Locale.ROOT)) {
                case "yes" -> true;
                case "no" -> false;
                default -> throw new BadSetting("argument must be 'yes' or 'no'");
            },
            truth -> truth ? "yes" : "no");

    static final ValueFormat<Path> PATH = of(ValueFormat::path, path -> bytesOf(path.toString()));

    /** Redis enters each folder as it reads it, so a relative one starts from the one before. */
    static final ValueFormat<Path> FOLDER = new ValueFormat<>(
            (text, present) ->
                    (present == null ? path(text).toAbsolutePath() : present.resolve(path(text))).normalize(),
            PATH.printer,
            false);

    static final ValueFormat<Path> FILE_NAME = of(
            text -> {
                if (text.isEmpty() || text.contains("/") || text.contains("\\") || text.matches("\\.\\.?")) {
                    throw new BadSetting("it must be a plain name, not a path");
                }
                return path(text);
            },
            path -> bytesOf(path.toString()));

    static final ValueFormat<Long> OCTAL_MODE = of(
            text -> {
                if (!text.matches("0*[0-7]{1,3}")) {
                    throw new BadSetting("argument must be an octal number between 0 and 777");
                }
                return Long.parseLong(text, 8);
            },
            Long::toOctalString);

    /** It is shown with six decimals, unless that would change it. */
    static final ValueFormat<Double> DIFFERENCE = of(text -> Doubles.parse(Slice.of(text)), number -> {
                String fixed = String.format(Locale.ROOT, "%f", number);
                return Double.parseDouble(fixed) == number ? fixed : Doubles.format(number);
            })
            .requiring(
                    number -> number >= 0 && Double.isFinite(number),
                    "Invalid value: it must be a number that is not negative");

    static final ValueFormat<List<Double>> PERCENTILES = ofWords(
            words -> words.stream().map(ValueFormat::percentile).toList(),
            numbers -> numbers.stream()
                    .map(number ->
                            BigDecimal.valueOf(number).stripTrailingZeros().toPlainString())
                    .collect(Collectors.joining(" ")));

    /** A host and a port, or nothing. */
    static final ValueFormat<String> PRIMARY = ofWords(ValueFormat::primary, address -> address);

    static final ValueFormat<List<Long>> OOM_SCORES = ofWords(
            ValueFormat::oomScores,
            scores -> scores.stream().map(String::valueOf).collect(Collectors.joining(" ")));

    /** Refuses every value but one, for a directive whose promise Kermes cannot keep. */
    ValueFormat<T> only(String allowed, String reason) {
        return matching(Pattern.quote(allowed), reason);
    }

    /** Refuses a value that does not show as this regular expression. */
    private ValueFormat<T> matching(String pattern, String reason) {
        return requiring(value -> printer.apply(value).matches(pattern), reason);
    }

    ValueFormat<T> requiring(Predicate<T> test, String reason) {
        return new ValueFormat<>(
                (text, present) -> {
                    T value = parser.parse(text, present);
                    if (!test.test(value)) {
                        throw new BadSetting(reason);
                    }
                    return value;
                },
                printer,
                takesSeveralWords);
    }

    static <T> ValueFormat<T> ofWords(Function<List<String>, T> parser, Function<T, String> printer) {
        return new ValueFormat<>((text, present) -> parser.apply(words(text)), printer, true);
    }

    static <T> ValueFormat<T> of(Function<String, T> parser, Function<T, String> printer) {
        return new ValueFormat<>((text, present) -> parser.apply(text), printer, false);
    }

    static ValueFormat<Long> integer(long min, long max) {
        return of(text -> within(integer(text), min, max), String::valueOf);
    }

    /** As {@link #integer(long, long)}, with the error of RedisBloom's directives. */
    static ValueFormat<Long> inRange(long min, long max) {
        return integer(Long.MIN_VALUE, Long.MAX_VALUE)
                .requiring(
                        number -> number >= min && number <= max,
                        "argument must be in the range [" + min + ", " + max + "]");
    }

    /** A number between 0 and 1, which counts as the cap if it is higher. */
    static ValueFormat<Double> share(double cap) {
        return of(
                text -> {
                    double share = Doubles.parse(Slice.of(text));
                    if (!(share > 0 && share < 1)) {
                        throw new BadSetting("argument must be in the range (0, 1)");
                    }
                    return Math.min(share, cap);
                },
                Doubles::format);
    }

    static ValueFormat<Long> bytes(long min, long max) {
        return of(text -> within(bytes(text), min, max), String::valueOf);
    }

    static ValueFormat<String> oneOf(String... words) {
        return new ValueFormat<>(new OneOf(List.of(words)), word -> word, false);
    }

    static long integer(String text) {
        long number = Integers.parse(Slice.of(text));
        if (number == Integers.INVALID) {
            throw new BadSetting("argument couldn't be parsed into an integer");
        }
        return number;
    }

    /** {@code 1k} is 1000 and {@code 1kb} is 1024; likewise m and g. */
    public static long bytes(String text) {
        Matcher size = SIZE.matcher(text);
        if (size.matches()) {
            int power = " kmg".indexOf(size.group(2).toLowerCase(Locale.ROOT));
            long unit = (long) Math.pow(size.group(3).isEmpty() ? 1000 : 1024, power);
            long count = Long.parseUnsignedLong(size.group(1));
            if (count >= 0 && count <= Long.MAX_VALUE / unit) {
                return count * unit;
            }
        }
        throw new BadSetting("argument must be a memory value");
    }

    static List<String> words(String text) {
        return text.isBlank() ? List.of() : List.of(text.strip().split(" +", -1));
    }

    public static String bytesOf(String unicode) {
        return Slice.of(unicode.getBytes(UTF_8)).toString();
    }

    public static String unicodeOf(String bytes) {
        return new String(Slice.of(bytes).array(), UTF_8);
    }

    static Path path(String text) {
        if (!bytesOf(unicodeOf(text)).equals(text)) {
            throw new BadSetting("not a usable path: it is not UTF-8");
        }
        try {
            return Path.of(unicodeOf(text));
        } catch (InvalidPathException e) {
            throw new BadSetting("not a usable path: " + e.getReason());
        }
    }

    private static String primary(List<String> words) {
        String address = String.join(" ", words);
        if (words.isEmpty() || address.equalsIgnoreCase("no one")) {
            return "";
        }
        if (words.size() != 2) {
            throw BadSetting.wrongCount();
        }
        if (!words.get(1).matches("\\d{1,5}") || Integer.parseInt(words.get(1)) > 65535) {
            throw new BadSetting("Invalid master port");
        }
        return address;
    }

    private static long bytesOrPercent(String text) {
        if (!text.matches("\\d{1,18}%")) {
            if (!SIZE.matcher(text).matches()) {
                throw new BadSetting("argument must be a memory or percent value");
            }
            return bytes(text);
        }
        long percent = Long.parseLong(text, 0, text.length() - 1, 10);
        if (percent > 100) {
            throw new BadSetting("percentage argument must be less or equal to 100");
        }
        return -percent;
    }

    private static List<Long> oomScores(List<String> words) {
        if (words.size() != 3) {
            throw BadSetting.wrongCount();
        }
        if (!words.stream().allMatch(word -> word.matches("-?\\d{1,4}") && Math.abs(Integer.parseInt(word)) <= 2000)) {
            throw new BadSetting("Invalid oom-score-adj-values, elements must be between -2000 and 2000.");
        }
        return words.stream().map(Long::valueOf).toList();
    }

    private static double percentile(String word) {
        double number = Doubles.parse(Slice.of(word));
        if (Double.isNaN(number)) {
            throw new BadSetting("Invalid latency-tracking-info-percentiles parameters");
        }
        if (number < 0 || number > 100) {
            throw new BadSetting("latency-tracking-info-percentiles parameters should sit between [0.0,100.0]");
        }
        return number;
    }

    private static long within(long number, long min, long max) {
        if (number < min || number > max) {
            throw new BadSetting("argument must be between " + min + " and " + max + " inclusive");
        }
        return number;
    }
}
