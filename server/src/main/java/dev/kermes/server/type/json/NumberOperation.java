package dev.kermes.server.type.json;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.json.JsonNumbers;
import dev.kermes.server.keyspace.CommandException;
import java.math.BigInteger;

/**
 * Arithmetic as the module has it. Two integers give an integer or an error, and all else a double. The module keeps
 * arrays of numbers in a form of their own, in which an integer may also be as large as 2^64 - 1.
 */
enum NumberOperation {
    ADD,
    MULTIPLY,
    RAISE;

    Node apply(Node number, Node operand) {
        boolean inArray = number.parent != null && number.parent.isArray();
        boolean integers = inArray
                ? number.type() == Node.Type.INTEGER && operand.type() == Node.Type.INTEGER
                : number.isSigned() && operand.isSigned();
        if (integers) {
            BigInteger result = apply(integer(number), integer(operand));
            if (inArray ? !JsonNumbers.fits(result) : result.bitLength() >= Long.SIZE) {
                throw overflow();
            }
            return Node.literal(
                    result.bitLength() < Long.SIZE ? Slice.of(result.longValue()) : Slice.of(result.toString()));
        }
        double result = apply(number.toDouble(), operand.toDouble());
        if (!Double.isFinite(result)) {
            throw inArray ? overflow() : new CommandException("ERR result is not a number");
        }
        return Node.literal(JsonNumbers.spell(result));
    }

    private BigInteger apply(BigInteger a, BigInteger b) {
        return switch (this) {
            case ADD -> a.add(b);
            case MULTIPLY -> a.multiply(b);
            case RAISE -> {
                if (b.signum() < 0 || b.bitLength() > Integer.SIZE) {
                    throw overflow();
                }
                // Beyond 64, only the powers of 0, 1 and -1 fit, and those depend on the last bit alone.
                yield a.pow((int) Math.min(b.longValue(), Long.SIZE + (b.longValue() & 1)));
            }
        };
    }

    /** A replica must get the same bits, which only the strict power promises. */
    private double apply(double a, double b) {
        return switch (this) {
            case ADD -> a + b;
            case MULTIPLY -> a * b;
            case RAISE -> StrictMath.pow(a, b);
        };
    }

    private static BigInteger integer(Node number) {
        return number.isSigned()
                ? BigInteger.valueOf(number.toLong())
                : new BigInteger(number.text().toString());
    }

    private static CommandException overflow() {
        return new CommandException("ERR numeric overflow");
    }
}
