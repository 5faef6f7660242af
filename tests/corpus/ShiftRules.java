import static support.Check.*;

import support.Reloader;

/**
 * The left side of every shift identity, and its near misses, for many pairs of constant counts. Each pair gets its
 * own copy of the kernel's class, where the counts are static finals, and so constants to the JIT.
 */
public class ShiftRules {
    public interface Rules {
        int ints(int x, int y, long[] out);
        int longs(long x, long y, long[] out);
    }

    public static int nextA, nextB;

    public static class Kernel implements Rules {
        static final int A = nextA, B = nextB;

        @Override public int ints(int x, int y, long[] out) {
            int n = 0, low = -1 >>> B, mask = 0x8f0f00f1;
            out[n++] = (x >> A) << B;
            out[n++] = (x >>> A) << B;
            out[n++] = ((x >> A) & y) << B;
            out[n++] = (y & (x >>> A)) << B;
            out[n++] = ((x >> A) & mask) << B;
            out[n++] = ((x >>> A) & 0xff) << B;
            out[n++] = (x & low) << A;
            out[n++] = (x << A) << B;
            out[n++] = (x + x) << B;
            out[n++] = (x + mask) << B;
            out[n++] = (x << A) >> B;
            out[n++] = ((x >> A) << B) >> B;
            out[n++] = ((x >>> A) << B) >> B;
            out[n++] = ((byte) x << B) >> B;
            out[n++] = ((char) x << B) >> B;
            out[n++] = (x & mask) >> B;
            out[n++] = (x & mask) >>> B;
            out[n++] = (x & ~mask) >> B;
            out[n++] = (x << A) >>> B;
            out[n++] = ((x << A) + y) >>> B;
            out[n++] = (x >>> A) >>> B;
            out[n++] = (x >> A) >> B;
            out[n++] = (x >> A) >>> B;
            out[n++] = (x >>> A) >> B;
            out[n++] = (x >> A) & low;
            out[n++] = (x >>> A) & low;
            out[n++] = (x >> B) & mask;
            return n;
        }

        @Override public int longs(long x, long y, long[] out) {
            int n = 0;
            long low = -1L >>> B, mask = 0x8f0f00f1_7000ff03L;
            out[n++] = (x >> A) << B;
            out[n++] = (x >>> A) << B;
            out[n++] = ((x >> A) & y) << B;
            out[n++] = (y & (x >>> A)) << B;
            out[n++] = ((x >> A) & mask) << B;
            out[n++] = ((x >>> A) & 0xff) << B;
            out[n++] = (x & low) << A;
            out[n++] = (x << A) << B;
            out[n++] = (x + x) << B;
            out[n++] = (x + mask) << B;
            out[n++] = (x << A) >> B;
            out[n++] = ((x >> A) << B) >> B;
            out[n++] = ((x >>> A) << B) >> B;
            out[n++] = ((long) (int) x << B) >> B;
            out[n++] = ((x & 0xffffffffL) << B) >> B;
            out[n++] = (x & mask) >> B;
            out[n++] = (x & mask) >>> B;
            out[n++] = (x & ~mask) >> B;
            out[n++] = (x << A) >>> B;
            out[n++] = ((x << A) + y) >>> B;
            out[n++] = (x >>> A) >>> B;
            out[n++] = (x >> A) >> B;
            out[n++] = (x >> A) >>> B;
            out[n++] = (x >>> A) >> B;
            out[n++] = (x >> A) & low;
            out[n++] = (x >>> A) & low;
            out[n++] = (x >> B) & mask;
            return n;
        }
    }

    /** The last four are out of range for an int, and the very last for a long. */
    static final int[] COUNTS = {0, 1, 4, 8, 16, 24, 25, 31, 32, 33, 62, -1};
    static final int CALLS = 400;

    public static void main(String[] args) throws Exception {
        String kernel = "ShiftRules$Kernel";
        long[] out = new long[32], intDigests = new long[out.length], longDigests = new long[out.length];
        int rules = 0;
        for (int a : COUNTS) {
            for (int b : COUNTS) {
                nextA = a;
                nextB = b;
                Rules copy = (Rules) new Reloader(kernel).create(kernel);
                for (int i = 0; i < CALLS; i++) {
                    copy.ints(i, i, out);
                    copy.longs(i, i, out);
                }
                for (int i = 0, n = INTS.length; i < 2 * n; i++) {
                    rules = copy.ints(INTS[i % n], INTS[(i * 7 + i / n) % n], out);
                    for (int rule = 0; rule < rules; rule++) intDigests[rule] = combine(intDigests[rule], out[rule]);
                    rules = copy.longs(LONGS[i % n], LONGS[(i * 7 + i / n) % n], out);
                    for (int rule = 0; rule < rules; rule++) longDigests[rule] = combine(longDigests[rule], out[rule]);
                }
            }
        }
        for (int rule = 0; rule < rules; rule++) {
            show("out", rule, "int", Long.toHexString(intDigests[rule]), "long", Long.toHexString(longDigests[rule]));
        }
    }
}
