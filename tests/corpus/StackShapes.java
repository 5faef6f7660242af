import static support.Check.*;

/** Expressions that make javac shuffle the operand stack, or keep values on it while locals change. */
public class StackShapes {
    static long staticLong;
    int number;
    long wide;
    final int[] ints = new int[4];
    final long[] longs = new long[4];
    final double[] doubles = new double[4];

    long dups(int x) {
        int a = number = x;
        int b = ints[x & 3] = number++;
        long c = staticLong += x;
        long d = wide = c--;
        long e = longs[x & 3]++;
        double f = doubles[x & 3] += 0.5;
        ints[x & 1] += ints[x & 2]--;
        return a + 3 * b + 5 * c + 7 * d + 11 * e + (long) f + wide++ + ints[0];
    }

    /** The value already on the stack must not follow the local it came from. */
    static int overwritten(int x, int y) {
        int a = x + (x = y) + x;
        int b = x++ - x-- * ++x;
        y = y++;
        int c = y + (x > 5 ? y = 1 : y++) + y;
        x += x += x += 3;
        x ^= y ^= x ^= y;
        return a * 31 + b * 17 + c * 7 + x - y;
    }

    static long rotated(long a, long b, long c, int turns) {
        for (int i = 0; i < turns; i++) {
            long first = a;
            a = b;
            b = c;
            c = first;
        }
        return a * 100 + b * 10 + c;
    }

    static int wideIncrements(int x) {
        x += 127; x += 128; x -= 129; x += 32767; x -= 32768;
        return x + 32768;
    }

    /** More arguments of each class than there are registers. */
    static double manyArguments(int a, long b, float c, double d, Object e, byte f, long g, double h, int i, float j,
            double k, String l, long m, double n, float o, char p, double q, double r, int s, double t) {
        return a + 2 * b + 3 * c + 5 * d + (e == null ? 0 : 7) + 11 * f + 13 * g + 17 * h + 19 * i + 23 * j + 29 * k
                + l.length() + 31 * m + 37 * n + 41 * o + 43 * p + 47 * q + 53 * r + 59 * s + 61 * t;
    }

    /** A branch and a loop while an unconstructed object is on the stack. */
    static int insideNew(int x) {
        return x + new StringBuilder(x % 2 == 0 ? "even" : "odd").append(switch (x & 3) {
            case 0 -> {
                int sum = 0;
                for (int i = 0; i < x % 50; i++) sum += i;
                yield sum;
            }
            default -> -x;
        }).length();
    }

    public static void main(String[] args) {
        StackShapes shapes = new StackShapes();
        for (int i = 0; i < HOT; i++) {
            shapes.dups(i);
            mix(shapes.dups(-i));
        }
        report("dup and pop");
        for (int i = 0; i < HOT; i++) mix(overwritten(i, i % 11));
        report("overwritten locals");
        for (int i = 0; i < HOT; i++) mix(rotated(1, 2, 3, i % 7));
        report("rotated locals");
        for (int i = 0; i < HOT; i++) mix(wideIncrements(i));
        report("wide increments");
        for (int i = 0; i < HOT; i++) {
            mix(manyArguments(i, -i, 0.5f, i, i % 2 == 0 ? null : args, (byte) i, 1L << 33, 1.5, 9, i, 2.5, "text", i,
                    3.5, 4.5f, (char) -i, 5.5, 6.5, -i, i));
        }
        report("many arguments");
        for (int i = 0; i < HOT; i++) mix(insideNew(i));
        report("inside new");
    }
}
