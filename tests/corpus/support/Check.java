package support;

/**
 * What the programs share. Programs print with {@link #show} rather than by joining strings, and use lambdas only where
 * those are the subject: both start the JDK's method handles, which is slow when every method must be compiled.
 */
public final class Check {
    /** Enough calls or turns for a method to be compiled. */
    public static final int HOT = 3000;

    public static final int[] INTS = {
        0, 1, -1, 2, -2, 7, 31, 32, 33, -128, 255, 0x8000, 0xffff, 0x12345678, 0xdeadbeef, 0x40000000,
        Integer.MAX_VALUE, Integer.MIN_VALUE, Integer.MIN_VALUE + 1,
    };

    public static final long[] LONGS = {
        0, 1, -1, 2, -7, 63, 64, 65, Integer.MAX_VALUE, Integer.MIN_VALUE, 0x80000000L, 0xffffffffL, 1L << 32,
        (1L << 53) + 1, 0x0123456789abcdefL, 0xfedcba9876543210L, Long.MAX_VALUE, Long.MIN_VALUE, Long.MIN_VALUE + 1,
    };

    public static final double[] DOUBLES = {
        0.0, -0.0, 1, -1, 0.1, 0.5, -2.5, 3, 255.9, -32769.5, 2147483647.5, 2147483648.0, -2147483649.0,
        0x1p63, -0x1p63, 1e30, Float.MIN_VALUE, Float.MAX_VALUE, Double.MIN_VALUE, Double.MAX_VALUE,
        Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.NaN,
    };

    private static long digest;
    private static volatile Object garbage;

    private Check() {}

    /** Prints the parts on a line, with spaces between. */
    public static void show(Object... parts) {
        StringBuilder line = new StringBuilder();
        for (Object part : parts) {
            line.append(line.length() == 0 ? "" : " ").append(part);
        }
        System.out.println(line);
    }

    /** Adds a value to a digest, so that every bit and the order count. */
    public static long combine(long digest, long value) {
        long product = (digest + value + 1) * 0x9e3779b97f4a7c15L;
        return product ^ (product >>> 29);
    }

    /** Adds a result to the digest that {@link #report} prints. It is for one thread at a time. */
    public static void mix(long value) {
        digest = combine(digest, value);
    }

    public static void mix(double value) {
        mix(Double.doubleToLongBits(value));
    }

    public static void mix(boolean value) {
        mix(value ? 1 : 0);
    }

    public static void mix(String value) {
        mix(value == null ? -1 : value.hashCode());
    }

    /** Prints the digest of the results since the last report. */
    public static void report(String label) {
        show(label, Long.toHexString(digest));
        digest = 0;
    }

    /** The name of an object's class. */
    public static String kind(Object object) {
        return object == null ? "null" : object.getClass().getName();
    }

    /** A message without the identity hashes of the loaders and modules that it names. */
    public static String withoutHashes(String message) {
        return message.replaceAll(" @(0x)?[0-9a-f]+", "");
    }

    /** Allocates 32 MB of garbage, which forces young collections in a heap of that size. */
    public static void churn() {
        for (int i = 0; i < 2048; i++) {
            garbage = new byte[16 * 1024];
        }
    }
}
