import static support.Check.*;

import java.util.Arrays;

/** The library's methods that become a few instructions, at their edges, one at a time and in lanes. */
public class ScalarIntrinsics {
    static void whole(long a, long b) {
        int x = (int) a;
        int y = (int) b;
        mix(Integer.compare(x, y) + 3 * Long.compare(a, b));
        mix(Integer.compareUnsigned(x, y) + 3 * Long.compareUnsigned(a, b));
        mix(Long.compareUnsigned(a, b) <= 0);
        mix(x << y | x >>> -y);
        mix(a >>> y | a << 64 - y);
        try {
            mix(Long.divideUnsigned(a, b) ^ Long.remainderUnsigned(a, b) << 1);
            mix(a / b ^ a % b << 1);
            mix(Integer.divideUnsigned(x, y) ^ Integer.remainderUnsigned(x, y) << 1);
            mix(x % y ^ x / y << 1);
        } catch (ArithmeticException e) {
            mix(e.getMessage());
        }
    }

    static long exact(int which, long a, long b) {
        return switch (which) {
            case 0 -> Math.addExact(a, b);
            case 1 -> Math.subtractExact(a, b);
            case 2 -> Math.multiplyExact(a, b);
            case 3 -> Math.incrementExact(a);
            case 4 -> Math.decrementExact(a);
            case 5 -> Math.negateExact(a);
            case 6 -> Math.addExact((int) a, (int) b);
            case 7 -> Math.subtractExact((int) a, (int) b);
            case 8 -> Math.multiplyExact((int) a, (int) b);
            case 9 -> Math.incrementExact((int) a);
            case 10 -> Math.decrementExact((int) a);
            case 11 -> Math.negateExact((int) a);
            default -> Math.toIntExact(a);
        };
    }

    static void overflow(long a, long b) {
        for (int which = 0; which < 13; which++) {
            try {
                mix(exact(which, a, b));
            } catch (ArithmeticException e) {
                mix(e.getMessage());
                mix(e.getStackTrace()[0].getMethodName());
            }
        }
    }

    static void real(double x, double y) {
        mix(Math.signum(x));
        mix(Math.signum((float) x));
        mix(Math.round(x));
        mix(Math.round(Math.nextDown(x)));
        mix(Math.round(Math.nextDown(-x)));
        mix(Math.round((float) x));
        mix(Math.round(Math.nextDown((float) x)));
        if (y == y) mix(Math.copySign(x, y) + Math.copySign((float) x, (float) y));
    }

    static void lanes(float[] floats, double[] doubles) {
        int[] ints = new int[floats.length];
        short[] shorts = new short[floats.length];
        for (int i = 0; i < ints.length; i++) ints[i] = Math.round(floats[i]);
        for (int i = 0; i < ints.length; i++) ints[i] += (int) floats[i];
        for (int i = 0; i < ints.length; i++) ints[i] ^= (int) Math.rint(doubles[i]);
        for (int i = 0; i < ints.length; i++) shorts[i] = (short) Integer.reverseBytes(ints[i]);
        for (int i = 0; i < ints.length; i++) shorts[i] = (short) ((shorts[i] >> 3) + (shorts[i] >>> 17));
        for (int i = 0; i < ints.length; i++) doubles[i] = Math.signum(doubles[i]) + Math.floor(doubles[i]);
        for (int i = 0; i < ints.length; i++) mix(combine(ints[i] + shorts[i], Double.doubleToLongBits(doubles[i])));
    }

    /** Long enough for their stores to be aligned, from every start and to every end. */
    static void longLanes(int from, int to) {
        int[] ints = new int[700];
        long[] longs = new long[700];
        double[] doubles = new double[700];
        for (int i = 0; i < 700; i++) longs[i] = ints[i] = i * 0x9e3779b9;
        for (int i = from; i < to; i++) ints[i] = ints[i] * 3 + ints[i + 1];
        for (int i = to; i > from; i--) longs[i] *= longs[i] + 0x123456789L;
        for (int i = from; i < to; i++) doubles[i] = ++ints[i];
        doubles[to - from % 5] = DOUBLES[from * to % 23];
        long greatest = Long.MIN_VALUE;
        double least = 1e9;
        double leastLoss = -1e300;
        for (int i = from; i < to; i++) greatest = Math.max(greatest, longs[i]);
        for (int i = from; i < to; i++) least = Math.min(least, Math.abs(doubles[i]) * (i & 1));
        for (int i = from; i < to; i++) leastLoss = Math.max(-doubles[i] * doubles[i], leastLoss);
        mix(Arrays.hashCode(ints) + Arrays.hashCode(longs) + Arrays.hashCode(doubles) + greatest);
        mix(least);
        mix(leastLoss);
    }

    public static void main(String[] args) {
        for (int n = 0; n < HOT; n++) whole(LONGS[n % 19], LONGS[n / 19 % 19]);
        report("whole");
        for (int n = 0; n < HOT; n++) overflow(n, n % 7);
        for (int n = 0; n < 2 * 19 * 19; n++) overflow(LONGS[n % 19], LONGS[n / 19 % 19]);
        report("exact");
        for (int n = 0; n < HOT; n++) real(DOUBLES[n % 23], DOUBLES[n / 23 % 23]);
        report("real");
        for (int n = 0; n < 500; n++) {
            float[] floats = new float[n % 90];
            double[] doubles = new double[floats.length];
            for (int i = 0; i < floats.length; i++) floats[i] = (float) (doubles[i] = DOUBLES[(n + 7 * i) % 23]);
            lanes(floats, doubles);
        }
        report("lanes");
        for (int n = 0; n < 300; n++) longLanes(n % 17, 680 + n / 17);
        report("long lanes");
    }
}
