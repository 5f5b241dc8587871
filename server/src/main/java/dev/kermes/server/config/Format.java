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
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * How a directive's value is read and shown. In the text, each char stands for one byte.
 *
 * @param parser takes the text and the present value, which a few directives change only in part
 * @param takesSeveralWords whether a config line may have more than one word after the name
 */
public record Format<T>(BiFunction<String, T, T> parser, Function<T, String> printer, boolean takesSeveralWords) {
    private static final Pattern SIZE = Pattern.compile("(\\d{1,18})([kmg]?)(b?)", Pattern.CASE_INSENSITIVE);

    static final Format<String> TEXT = of(text -> text, text -> text);

    static final Format<Boolean> YES_NO = of(
            text -> switch (text.toLowerCase(Locale.ROOT)) {
                case "yes" -> true;
                case "no" -> false;
                default -> throw new BadSetting("argument must be 'yes' or 'no'");
            },
            truth -> truth ? "yes" : "no");

    static final Format<Path> PATH = of(Format::path, path -> bytesOf(path.toString()));

    static final Format<Path> FOLDER =
            of(text -> path(text).toAbsolutePath().normalize(), path -> bytesOf(path.toString()));

    static final Format<Path> FILE_NAME = of(
            text -> {
                if (text.isEmpty() || text.contains("/") || text.contains("\\") || text.matches("\\.\\.?")) {
                    throw new BadSetting("it must be a plain name, not a path");
                }
                return path(text);
            },
            path -> bytesOf(path.toString()));

    static final Format<Long> OCTAL_MODE = of(
            text -> {
                if (!text.matches("0*[0-7]{1,3}")) {
                    throw new BadSetting("argument must be an octal number between 0 and 777");
                }
                return Long.parseLong(text, 8);
            },
            Long::toOctalString);

    static final Format<List<Double>> PERCENTILES = new Format<>(
            (text, present) -> words(text).stream().map(Format::percentile).toList(),
            numbers -> numbers.stream()
                    .map(number ->
                            BigDecimal.valueOf(number).stripTrailingZeros().toPlainString())
                    .collect(Collectors.joining(" ")),
            true);

    static <T> Format<T> of(Function<String, T> parser, Function<T, String> printer) {
        return new Format<>((text, present) -> parser.apply(text), printer, false);
    }

    static Format<Long> integer(long min, long max) {
        return of(text -> within(integer(text), min, max), String::valueOf);
    }

    static Format<Long> bytes(long min, long max) {
        return of(text -> within(bytes(text), min, max), String::valueOf);
    }

    static Format<String> oneOf(String... words) {
        return of(
                text -> {
                    String word = text.toLowerCase(Locale.ROOT);
                    if (!List.of(words).contains(word)) {
                        throw new BadSetting("argument(s) must be one of the following: " + String.join(", ", words));
                    }
                    return word;
                },
                word -> word);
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
            long count = Long.parseLong(size.group(1));
            if (count <= Long.MAX_VALUE / unit) {
                return count * unit;
            }
        }
        throw new BadSetting("argument must be a memory value");
    }

    static List<String> words(String text) {
        return text.isBlank() ? List.of() : List.of(text.strip().split(" +", -1));
    }

    static String bytesOf(String unicode) {
        return Slice.of(unicode.getBytes(UTF_8)).toString();
    }

    static String unicodeOf(String bytes) {
        return new String(Slice.of(bytes).array(), UTF_8);
    }

    static Path path(String text) {
        try {
            return Path.of(unicodeOf(text));
        } catch (InvalidPathException e) {
            throw new BadSetting("not a usable path: " + e.getReason());
        }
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
