import static support.Check.*;

import java.util.Random;

/** Shifts by literal counts, as programs write them. {@code ShiftRules} tries each identity with many counts. */
public class Shifts {
    static void ints(int x) {
        mix((x >> 4) << 8); mix((x >> 8) << 4); mix(((x >> 4) & 1) << 8); mix((x >>> 4) << 4); mix((x >>> 28) << 31);
        mix(x << 32); mix(x >> 33); mix(x >>> -1); mix((x << 16) << 16); mix((x >>> 16) >>> 16); mix((x >> 16) >> 16);
        mix((x << 24) >> 24); mix((x << 16) >>> 16); mix((x >> 7) >>> 31);
        mix((x << 5) | (x >>> 27)); mix((x << 5) | (x >> 27));
        mix((byte) x >>> 4); mix((char) x >> 16); mix((short) (x << 8) >> 8);
        mix(1 << x); mix(-1 >>> x); mix((x >> x) << x);
    }

    static void longs(long x) {
        mix((x >> 4) << 8); mix((x >> 8) << 4); mix(((x >> 4) & 1) << 8); mix((x >>> 4) << 4); mix((x >>> 60) << 63);
        mix(x << 32); mix(x << 64); mix(x >> 65); mix(x >>> -1); mix((x << 32) << 32); mix((x >>> 32) >>> 32);
        mix((x << 32) >> 32); mix((x << 32) >>> 32); mix((x >> 7) >>> 31);
        mix((x >> 7) >>> 63); mix((x << 5) | (x >>> 59));
    }

    /** A conversion between two shifts changes the width at which the second works. */
    static void mixedWidths(int x, long y) {
        mix((long) (x >> 4) << 36); mix((long) (x >>> 4) << 8); mix((long) (x << 8) >> 8); mix(((long) x << 8) >>> 8);
        mix((int) (y >> 36) << 4); mix((int) (y >>> 4) << 4); mix((int) (y << 4) >>> 4); mix((int) (y >> 32) >>> 31);
    }

    /** The top byte is taken with a signed shift, so this is not a byte swap. */
    static int rgbaToAbgr(int rgba) {
        int r = (rgba & 0xff000000) >> 24;
        int g = (rgba & 0x00ff0000) >> 16;
        int b = (rgba & 0x0000ff00) >> 8;
        int a = rgba & 0x000000ff;
        return a << 24 | b << 16 | g << 8 | r;
    }

    /** A loop counter's range is known, up to the point where the shifted value overflows. */
    static void counted() {
        for (int i = 0; i < HOT; i++) {
            mix((i << 19) >> 19); mix((i << 20) >> 20); mix((i - 1 << 20) >>> 20); mix((i >> 4) << 8); mix(i >> 11);
        }
    }

    public static void main(String[] args) {
        Random random = new Random(1000);
        for (int i = 0; i < HOT; i++) ints(random.nextInt());
        for (int x : INTS) ints(x);
        report("int");
        for (int i = 0; i < HOT; i++) longs(random.nextLong());
        for (long x : LONGS) longs(x);
        report("long");
        for (int i = 0; i < HOT; i++) mixedWidths(random.nextInt(), random.nextLong());
        report("mixed widths");
        for (int i = 0; i < HOT; i++) mix(rgbaToAbgr(random.nextInt()));
        report("rgba");
        show(Integer.toHexString(rgbaToAbgr(0x11223344)), Integer.toHexString(rgbaToAbgr(0x81223344)));
        for (int i = 0; i < 3; i++) counted();
        report("counted");
    }
}
