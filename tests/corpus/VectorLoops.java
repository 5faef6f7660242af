// variants: -Xvector=128 -Xvector=256 -Xdeoptstress=300
import static support.Check.mix;
import static support.Check.report;

import java.util.Arrays;
import java.util.Random;

/**
 * Loops that are vectorised, unrolled or jammed. Each is made hot on regular arrays, and then given every length and
 * offset, overlapping, short and null arrays, and bounds that overflow. What it wrote before it threw counts too.
 */
public class VectorLoops {
    static final int SIZE = 160;
    static final Random RANDOM = new Random(1);
    static final Data START = new Data(SIZE);

    /** One array of each type. */
    static final class Data {
        byte[] b;
        char[] c;
        short[] s;
        int[] i;
        long[] l;
        float[] f;
        double[] d;

        Data(int length) {
            b = new byte[length];
            c = new char[length];
            s = new short[length];
            i = new int[length];
            l = new long[length];
            f = new float[length];
            d = new double[length];
            for (int k = 0; k < length; k++) {
                l[k] = RANDOM.nextLong();
                i[k] = (int) l[k];
                b[k] = (byte) i[k];
                c[k] = (char) i[k];
                s[k] = (short) (i[k] >> 9);
                f[k] = k == 77 ? Float.NaN : i[k] / 3f;
                d[k] = k == 99 ? -0.0 : l[k] / 7.0;
            }
        }

        Data(Data from, int length) {
            b = Arrays.copyOf(from.b, length);
            c = Arrays.copyOf(from.c, length);
            s = Arrays.copyOf(from.s, length);
            i = Arrays.copyOf(from.i, length);
            l = Arrays.copyOf(from.l, length);
            f = Arrays.copyOf(from.f, length);
            d = Arrays.copyOf(from.d, length);
        }
    }

    /** It stores into `x`, at an offset of `o`, and may read `y`. */
    interface Loop {
        long run(Data x, Data y, int from, int to, int o);
    }

    static long ints(Data x, Data y, int from, int to, int o) {
        for (int k = from; k < to; k++) x.i[k + o] += (y.i[k] * 3 >> o) - (k ^ o) + Math.abs(y.i[k] >>> 5);
        return 0;
    }

    static long longs(Data x, Data y, int from, int to, int o) {
        for (int k = from; k < to; k++) x.l[k + o] = (y.l[k] << o) - (y.l[k] >>> 7 | y.i[k]);
        return 0;
    }

    static long longProducts(Data x, Data y, int from, int to, int o) {
        for (int k = from; k < to; k++) x.i[k + o] = (int) Math.min(y.l[k] * y.l[k] >> 9, -y.l[k]);
        return 0;
    }

    static long bytes(Data x, Data y, int from, int to, int o) {
        for (int k = from; k < to; k++) x.b[k + o] = (byte) ((y.b[k] ^ o) + 7);
        return 0;
    }

    static long widenedBytes(Data x, Data y, int from, int to, int o) {
        for (int k = from; k < to; k++) x.b[k + o] = (byte) ((y.b[k] * 3 + y.c[k]) >> 2);
        return 0;
    }

    static long shorts(Data x, Data y, int from, int to, int o) {
        for (int k = from; k < to; k++) x.s[k + o] = (short) (y.s[k] * y.c[k] - (y.c[k] < 40000 ? 1 : 0));
        return 0;
    }

    static long chars(Data x, Data y, int from, int to, int o) {
        for (int k = from; k < to; k++) x.c[k + o] = (char) ((byte) y.c[k] >>> 3);
        return 0;
    }

    /** The operands of the last two do not fit a signed lane as wide as the store. */
    static long magnitudes(Data x, Data y, int from, int to, int o) {
        for (int k = from; k < to; k++) x.b[k + o] = (byte) Math.abs(y.b[k]);
        for (int k = from; k < to; k++) x.s[k + o] = (short) (Math.abs(y.s[k]) >> 1);
        for (int k = from; k < to; k++) x.s[k + o] += (short) Math.abs(y.s[k]);
        for (int k = from; k < to; k++) x.c[k + o] = (char) Math.abs(y.c[k]);
        for (int k = from; k < to; k++) x.b[k + o] ^= (byte) Math.abs(y.b[k] - 100);
        return 0;
    }

    /** The masks and shifts make zeros, and counts of every size. */
    static long bitCounts(Data x, Data y, int from, int to, int o) {
        for (int k = from; k < to; k++) x.i[k + o] += Integer.bitCount(y.i[k]) - Long.bitCount(y.l[k]) * 64;
        for (int k = from; k < to; k++) x.b[k + o] = (byte) Integer.numberOfLeadingZeros(y.c[k] >>> (k & 31));
        for (int k = from; k < to; k++) x.l[k + o] += Long.numberOfLeadingZeros(y.l[k] >>> 61);
        for (int k = from; k < to; k++) x.s[k + o] = (short) Integer.numberOfTrailingZeros(y.i[k] & 0x80100004);
        int sum = 0;
        for (int k = from; k < to; k++) sum += Long.numberOfTrailingZeros(y.l[k] << 62);
        return sum;
    }

    /** The products overflow a long either way, and the quarters have every fraction that rounding tells apart. */
    static long wholes(Data x, Data y, int from, int to, int o) {
        for (int k = from; k < to; k++) x.l[k + o] += (long) (y.d[k] * 14) ^ (long) (y.f[k] * 3e10f);
        for (int k = from; k < to; k++) x.l[k + o] += Math.round(y.i[k] * 0.25) - Math.round(y.d[k] * 9 + y.f[k]);
        for (int k = from; k < to; k++) x.d[k + o] = y.l[k];
        return 0;
    }

    static long floats(Data x, Data y, int from, int to, int o) {
        for (int k = from; k < to; k++) x.f[k + o] = Math.abs(-y.f[k] * 1.5f - y.i[k]) / o;
        return 0;
    }

    static long doubles(Data x, Data y, int from, int to, int o) {
        for (int k = from; k < to; k++) x.d[k + o] = Math.sqrt(y.d[k] + y.f[k]) - y.i[k];
        return 0;
    }

    static long clamps(Data x, Data y, int from, int to, int o) {
        for (int k = from; k < to; k++) x.f[k + o] = Math.min(Math.max(y.f[k], y.f[k] * 0), -(x.f[k] * 0));
        for (int k = from; k < to; k++) x.d[k + o] = Math.max(Math.min(y.d[k], 1e17), y.f[k] * 0);
        return 0;
    }

    static long neighbours(Data x, Data y, int from, int to, int o) {
        for (int k = from + 1; k < to - 1; k++) x.i[k] = y.i[k - 1] + y.i[k + 1];
        return 0;
    }

    static long twoCounters(Data x, Data y, int from, int to, int o) {
        int at = from + o;
        for (int k = from; k != to; k++) x.s[at++] = y.s[k];
        return at;
    }

    static long totals(Data x, Data y, int from, int to, int o) {
        int sum = o;
        int least = 5;
        int bits = -1;
        long wide = 0;
        for (int k = from; k < to; k++) {
            sum -= x.i[k + o] * y.b[k];
            least = Math.min(least, y.i[k]);
            bits &= y.i[k] | 0x7f0f;
            wide += y.i[k];
        }
        return sum * 31L + least + bits + wide;
    }

    static long counts(Data x, Data y, int from, int to, int o) {
        int count = 0;
        int most = Integer.MIN_VALUE;
        for (int k = from; k < to; k++) {
            if (x.f[k + o] > y.f[k]) count++;
            if (y.i[k] > most) most = y.i[k];
        }
        return count * 31L + most;
    }

    static long floatSum(Data x, Data y, int from, int to, int o) {
        double sum = 0;
        for (int k = from; k < to; k++) sum += y.d[k + o];
        return Double.doubleToLongBits(sum);
    }

    static long search(Data x, Data y, int from, int to, int o) {
        byte wanted = START.b[(100 + 7 * o) & 127];
        for (int k = from; k < to; k++) if (y.b[k] == wanted) return k;
        return -1;
    }

    static long copyUntil(Data x, Data y, int from, int to, int o) {
        int k = from;
        for (; k < to && y.c[k] > 700; k++) x.b[k + o] = (byte) y.c[k];
        return k;
    }

    static long falling(Data x, Data y, int from, int to, int o) {
        for (int k = to - 1; k >= from; k -= 3) x.l[k + o] += y.l[SIZE - 1 - k] + y.i[k & 63];
        return 0;
    }

    static long downward(Data x, Data y, int from, int to, int o) {
        int sum = 0;
        for (int k = to - 1; k >= from; k--) sum += x.i[k + o] = y.i[k] + k;
        return sum;
    }

    static long hash(Data x, Data y, int from, int to, int o) {
        int hash = o;
        for (int k = from; k < to; k++) hash = 31 * hash + (y.b[k + o] & 0xff);
        return hash;
    }

    static long pivot(Data x, Data y, int from, int to, int o) {
        for (int k = from; k < to; k++) x.d[k] -= y.d[o * o] * y.d[k];
        return 0;
    }

    static long taps(Data x, Data y, int from, int to, int o) {
        for (int k = from; k < to; k++) {
            int sum = 0;
            for (int tap = 0; tap < 3; tap++) sum += y.i[k + tap] * y.s[tap];
            x.i[k + o] = sum;
        }
        return 0;
    }

    static long total;

    static long field(Data x, Data y, int from, int to, int o) {
        mix(total);
        for (int k = from; k < to; k++) total += y.i[k + o];
        return total;
    }

    static long strided(Data x, Data y, int from, int to, int o) {
        int step = (o & 3) + 1;
        for (long k = from; k <= to - 1L; k += step) x.i[(int) k] ^= y.i[(int) k + o];
        return 0;
    }

    static long scaled(Data x, Data y, int from, int to, int o) {
        for (int k = from / 3; k < to / 3; k++) x.i[3 * k + o] = y.i[150 - 2 * k];
        return 0;
    }

    static long pairs(Data x, Data y, int from, int to, int o) {
        for (int k = from; k < to - 1; k += 2) {
            x.i[k + o] = y.i[k] * 3;
            x.i[k + o + 1] = y.i[k + 1] * 5;
        }
        return 0;
    }

    static long interleaved(Data x, Data y, int from, int to, int o) {
        for (int k = from / 2; k < to / 2; k++) x.i[k + o] = y.s[2 * k] * y.s[2 * k + 1];
        for (int k = from / 2; k < to / 2; k++) {
            x.f[2 * k + o] = y.f[k];
            x.f[2 * k + o + 1] = -y.f[k];
        }
        return 0;
    }

    static long gaps(Data x, Data y, int from, int to, int o) {
        for (int k = from; k < to; k += 2) x.s[k + o] = (short) (y.s[k] + 1);
        for (int k = from; k < to; k += 4) x.l[k + o] ^= y.l[k];
        return 0;
    }

    static long overwritten(Data x, Data y, int from, int to, int o) {
        int[] out = x.i;
        for (int k = from + 2; k < to; k++) {
            out[k - 2] = y.i[k + o] * 3;
            out[k] = y.i[k] + 1;
        }
        return 0;
    }

    static long reversed(Data x, Data y, int from, int to, int o) {
        for (int k = from; k < to; k++) x.b[k + o] = y.b[to - 1 - k];
        return 0;
    }

    static long chosen(Data x, Data y, int from, int to, int o) {
        for (int k = from; k < to; k++) if (y.f[k] > 0) x.i[k + o] = y.b[k];
        for (int k = from; k < to; k++) x.d[k + o] = y.b[k] < o ? y.d[k] : y.f[k];
        for (int k = from; k < to; k++) if (y.b[k] != o) x.b[k + o] = 1;
        return 0;
    }

    static long narrowTotals(Data x, Data y, int from, int to, int o) {
        short sum = 0;
        long product = 1;
        for (int k = from; k < to; k++) sum += y.s[k + o];
        for (int k = from; k < to; k++) product *= y.l[k] | 1;
        return sum + product;
    }

    static long fourAtOnce(Data x, Data y, int from, int to, int o) {
        for (int k = from; k < to - 3; k += (y.b[k] & 7) + 1) {
            long[] in = y.l;
            long a = in[k];
            long b = in[k + 1];
            long c = in[k + 2];
            long d = in[k + 3];
            x.l[k + o] = a ^ 1;
            x.l[k + o + 1] = b ^ 2;
            x.l[k + o + 2] = c ^ 3;
            x.l[k + o + 3] = d ^ 4;
        }
        return 0;
    }

    static void attempt(Loop loop, int xLength, int yLength, int from, int to, int o) {
        Data x = new Data(START, xLength);
        // A negative length stands for the same arrays.
        Data y = yLength < 0 ? x : new Data(START, yLength);
        if (yLength == 0) y.i = null;
        try {
            mix(loop.run(x, y, from, to, o));
        } catch (ArrayIndexOutOfBoundsException | NullPointerException e) {
            mix(e instanceof NullPointerException ? "null" : e.getMessage());
        }
        mix(Arrays.hashCode(x.b) + Arrays.hashCode(x.c) + Arrays.hashCode(x.s) + Arrays.hashCode(x.i));
        mix(Arrays.hashCode(x.l) + Arrays.hashCode(x.f) + Arrays.hashCode(x.d));
    }

    static void check(String name, Loop loop) {
        Data x = new Data(START, SIZE);
        for (int turn = 0; turn < 40; turn++) mix(loop.run(x, START, 0, SIZE - 8, turn & 7));
        for (int length = 0; length < 140; length += length < 18 ? 1 : 5) attempt(loop, SIZE, SIZE, length & 7, length, 3);
        for (int o : new int[] {0, 1, 2, 3, 4, 7, 8, 15, 16, 31, 63, 64, -1, -5}) attempt(loop, SIZE, -1, 5, 90, o);
        // The first exception makes the loop be compiled again, with its checks as branches.
        for (int round = 0; round < 3; round++) {
            attempt(loop, 100, SIZE, 0, 150, round);
            attempt(loop, SIZE, 67 + round, 0, 150, 0);
            attempt(loop, SIZE, SIZE, 0, 150, -1);
            attempt(loop, SIZE, 0, 9, 9 + round, 0);
            attempt(loop, SIZE, SIZE, 10, Integer.MAX_VALUE, 0);
            attempt(loop, SIZE, SIZE, Integer.MAX_VALUE - 99, Integer.MAX_VALUE, Integer.MIN_VALUE + 200);
            attempt(loop, SIZE, SIZE, Integer.MIN_VALUE, Integer.MIN_VALUE + 99, Integer.MIN_VALUE);
            for (int turn = 0; turn < 20; turn++) mix(loop.run(x, START, 0, SIZE - 8, turn & 7));
        }
        report(name);
    }

    static void addRows(int[][] a, int n) {
        for (int j = 1; j < n; j++) for (int k = 0; k < n; k++) a[j][k] += a[j - 1][k];
    }

    static void addColumn(int[][] a, int column, int n) {
        for (int j = 0; j < n; j++) for (int k = 0; k < n; k++) a[k][j] = a[k][j] * 3 + a[k][column];
    }

    static void multiply(int[] out, int[] row, int[][] a, int n) {
        for (int j = 0; j < n; j++) {
            int sum = j;
            for (int k = 0; k < n; k++) sum = sum * 3 + row[k] * a[k][j];
            out[j] = sum;
        }
    }

    /** Square, then with identical rows, a ragged row and a null row. */
    static void nests() {
        int n = 37;
        for (int shape = 0; shape < 4; shape++) {
            for (int nest = 0; nest < 3; nest++) {
                for (int round = 0; round < 12; round++) {
                    int[][] a = new int[n][];
                    for (int k = 0; k < n; k++) a[k] = Arrays.copyOfRange(START.i, k, k + n);
                    if (shape == 1) a[20] = a[19] = a[3];
                    if (shape == 2 && round % 4 == 3) a[11] = Arrays.copyOf(a[11], 10 + round);
                    if (shape == 3 && round % 4 == 3) a[30] = null;
                    try {
                        if (nest == 0) addRows(a, n);
                        if (nest == 1) addColumn(a, round * 3, n);
                        if (nest == 2) multiply(a[shape == 1 ? round : 0], a[5], a, n);
                    } catch (ArrayIndexOutOfBoundsException | NullPointerException e) {
                        mix(e.getClass().getName());
                    }
                    mix(Arrays.deepHashCode(a));
                }
            }
            report("nests");
        }
    }

    public static void main(String[] args) {
        check("ints", VectorLoops::ints);
        check("longs", VectorLoops::longs);
        check("long products", VectorLoops::longProducts);
        check("bytes", VectorLoops::bytes);
        check("widened bytes", VectorLoops::widenedBytes);
        check("shorts", VectorLoops::shorts);
        check("chars", VectorLoops::chars);
        check("magnitudes", VectorLoops::magnitudes);
        check("bit counts", VectorLoops::bitCounts);
        check("wholes", VectorLoops::wholes);
        check("floats", VectorLoops::floats);
        check("clamps", VectorLoops::clamps);
        check("doubles", VectorLoops::doubles);
        check("neighbours", VectorLoops::neighbours);
        check("two counters", VectorLoops::twoCounters);
        check("totals", VectorLoops::totals);
        check("counts", VectorLoops::counts);
        check("float sum", VectorLoops::floatSum);
        check("search", VectorLoops::search);
        check("copy until", VectorLoops::copyUntil);
        check("falling", VectorLoops::falling);
        check("downward", VectorLoops::downward);
        check("hash", VectorLoops::hash);
        check("pivot", VectorLoops::pivot);
        check("taps", VectorLoops::taps);
        check("field", VectorLoops::field);
        check("strided", VectorLoops::strided);
        check("scaled", VectorLoops::scaled);
        check("pairs", VectorLoops::pairs);
        check("interleaved", VectorLoops::interleaved);
        check("gaps", VectorLoops::gaps);
        check("overwritten", VectorLoops::overwritten);
        check("reversed", VectorLoops::reversed);
        check("chosen", VectorLoops::chosen);
        check("narrow totals", VectorLoops::narrowTotals);
        check("four at once", VectorLoops::fourAtOnce);
        nests();
    }
}
