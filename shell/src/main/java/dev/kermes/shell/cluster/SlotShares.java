package dev.kermes.shell.cluster;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.stream.IntStream;

/** Divides slots. */
final class SlotShares {
    private SlotShares() {}

    /** Whole numbers in proportion to the weights that add up to the total. Of equal claims to one more, the first wins. */
    static int[] of(int total, double[] weights) {
        double sum = Arrays.stream(weights).sum();
        double[] exact =
                Arrays.stream(weights).map(weight -> total * weight / sum).toArray();
        int[] shares = Arrays.stream(exact).mapToInt(share -> (int) share).toArray();
        IntStream.range(0, shares.length)
                .boxed()
                .sorted(Comparator.comparingDouble(i -> shares[i] - exact[i]))
                .limit(total - Arrays.stream(shares).sum())
                .toList()
                .forEach(i -> shares[i]++);
        return shares;
    }

    /** Removes the lowest slots from a set, and returns them. */
    static BitSet take(BitSet from, int count) {
        BitSet taken = new BitSet();
        from.stream().limit(count).forEach(taken::set);
        from.andNot(taken);
        return taken;
    }
}
