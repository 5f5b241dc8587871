package dev.kermes.server.admin;

import dev.kermes.protocol.Version;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.command.Args;
import dev.kermes.server.keyspace.Keyspace;
import java.util.SplittableRandom;

/** LOLWUT: a strip of cloth, woven from a random threading. Kermes is the insect whose dye made cloth crimson. */
final class Lolwut {
    private static final String SHADES = " .:+*#";
    private static final int REPEAT = 16;

    private Lolwut() {}

    /** Like Redis, it takes a version, and numbers for the picture: here its columns and rows. */
    static void run(Args args, Keyspace keys, RespWriter reply) {
        int at = 1;
        if (args.count() > 2 && args.is(1, "VERSION")) {
            args.integer(2);
            at = 3;
        }
        int columns = size(args, at, 65, 1000);
        int rows = size(args, at + 1, 17, 200);
        int[] threading =
                new SplittableRandom().ints(REPEAT / 2 + 1, 0, SHADES.length()).toArray();
        StringBuilder cloth = new StringBuilder();
        for (int row = 0; row < rows; row++) {
            for (int column = 0; column < columns; column++) {
                // A character is twice as high as wide, so each thread of the warp takes two.
                int warp = mirrored((column + 1) / 2);
                int weft = mirrored(row);
                cloth.append(SHADES.charAt(threading[Math.abs(warp - weft)] * threading[Math.max(warp, weft)] / 5));
            }
            cloth.append('\n');
        }
        reply.verbatim(cloth + "\nWoven by Kermes " + Version.KERMES + ". Redis ver. " + Version.REDIS + "\n");
    }

    private static int size(Args args, int index, int usual, int most) {
        return index < args.count() ? (int) Math.max(1, Math.min(args.integer(index), most)) : usual;
    }

    private static int mirrored(int thread) {
        return Math.abs(thread % REPEAT - REPEAT / 2);
    }
}
