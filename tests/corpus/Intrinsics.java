import static support.Check.*;

import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Objects;

/** The library's methods that compiled code does itself, at their edges and past them. */
public class Intrinsics {
    static final class Sheep implements Cloneable {
        long age = 3;
        Object name = "Dolly";

        Sheep copy() throws CloneNotSupportedException {
            return (Sheep) clone();
        }
    }

    static final class Goat {
        Object copy() throws CloneNotSupportedException {
            return clone();
        }
    }

    static final String[] TEXTS = {
        "", "a", "ab", "abcdefg", "abcdefgh", "abcdefghi", "abcdefgH", "abcdefghijklmnop", "abcdefghijklmnoq", "\u00e9t\u00e9",
        "\u00ff", "a\0", "\u4e16\u754c", "ab\u4e16", "aab".repeat(50) + "abc", "abc",
        "\u4e16", "\u4f16\u754c", "\u4e16\u754cabcde\uffff", "\u4e16\u754cabcde\u00ff!",
    };

    static final Class<?>[] CLASSES = {Object.class, int.class, Runnable.class, Sheep[].class, Goat.class, Integer.class};

    static void strings(String a, String b, int n) {
        mix(a.equals(new String(b.toCharArray())));
        mix(a.compareTo(b));
        mix(a.indexOf(b));
        mix(a.indexOf(b, n % 12 - 2));
        mix(a.indexOf(b.isEmpty() ? 0x161 : b.charAt(b.length() - 1), n % 12 - 2));
        mix(new String(a.toCharArray()).hashCode());
        mix(new String(a.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8));
    }

    static void copies(int from, int to, int count) {
        byte[] bytes = new byte[40];
        long[] longs = new long[40];
        for (int i = 0; i < 40; i++) longs[i] = bytes[i] = (byte) (i * 7);
        System.arraycopy(bytes, from, bytes, to, count);
        System.arraycopy(longs, to, longs, from, count);
        mix(Arrays.hashCode(bytes) + Arrays.hashCode(longs));
    }

    static int few(char[] letters, int from, int to) {
        System.arraycopy(letters, from, letters, to, 3);
        return letters[0] + 3 * letters[2] + 5 * letters[4];
    }

    static int reloaded(Object from, Object to, int[] alias) {
        int before = alias[0];
        System.arraycopy(from, 1, to, 0, 1);
        return before * 100 + alias[0];
    }

    static void arrays(int n) throws CloneNotSupportedException {
        Object[] objects = n % 2 == 0 ? new String[] {"a", "b"} : new Integer[n % 50];
        mix(kind(objects.clone()));
        mix(Arrays.toString(Arrays.copyOf(objects, n % 4)));
        mix(kind(Array.newInstance(n % 3 == 0 ? int.class : String[].class, n % 5)));
        mix(((short[]) Array.newInstance(short.class, n % 5)).length);
        mix(Arrays.deepToString(matrix(n % 4, n % 3)));
        Sheep sheep = new Sheep().copy();
        mix(sheep.age + sheep.name.hashCode());
        int[] ints = new int[n % 40], other = ints.clone();
        if (n % 41 < other.length) other[n % 41] = 1 << n;
        mix(Arrays.mismatch(ints, other));
        mix(lengthOf(n % 2 == 0 ? ints : objects));
        Class<?> type = CLASSES[n % CLASSES.length];
        mix(type.getSuperclass() == null ? "none" : type.getSuperclass().getName());
        mix(type.getModifiers());
    }

    static int lengthOf(Object array) {
        return Array.getLength(array);
    }

    static long[][] matrix(int rows, int columns) {
        return new long[rows][columns];
    }

    static void numbers(double x, double y, long a, long b) {
        mix(Math.floor(x));
        mix(Math.ceil(x));
        mix(Math.rint(x));
        mix(Math.pow(x, 2));
        mix(Math.atan2(x, y) + StrictMath.log(x));
        try {
            mix(Math.multiplyExact(a, b));
        } catch (ArithmeticException e) {
            mix(e.getMessage());
        }
        // These may be wrong in the last place, and differently from HotSpot's.
        mix((float) Math.pow(x, y));
        mix((float) Math.exp(x) + (float) Math.log(x) + (float) Math.log10(y));
    }

    static double waves(double x) {
        return Math.sin(x) + Math.cos(x) * Math.tan(x) + Math.pow(x, x) + Math.exp(x) + Math.log(x);
    }

    static int index(int index, int length) {
        return Objects.checkIndex(index, length);
    }

    static void fail(int which) throws CloneNotSupportedException {
        switch (which) {
            case 0 -> copies(-1, 0, 1);
            case 1 -> copies(30, 0, 11);
            case 2 -> copies(1, 1, Integer.MAX_VALUE);
            case 3 -> copies(0, 0, -1);
            case 4 -> few(new char[5], 0, 3);
            case 5 -> few(new char[5], -1, 0);
            case 6 -> few(new char[5], Integer.MAX_VALUE, 0);
            case 7 -> reloaded(new long[2], new int[2], new int[1]);
            case 8 -> reloaded(new Object[] {1, 2}, new String[2], new int[1]);
            case 9 -> index(5, 5);
            case 10 -> index(0, -1);
            case 11 -> index(-1, 5);
            case 12 -> matrix(0, -1);
            case 13 -> matrix(-2, 1);
            case 14 -> lengthOf("text");
            default -> new Goat().copy();
        }
    }

    static boolean isCleared(WeakReference<Object> reference) {
        return reference.get() == null && reference.refersTo(null);
    }

    static void usual(int n) throws CloneNotSupportedException {
        strings(TEXTS[n % TEXTS.length], TEXTS[n / TEXTS.length % TEXTS.length], n / 7);
        copies(n % 7, n % 5, n % 33);
        mix(few("abcde".toCharArray(), n % 3, n / 3 % 3));
        int[] pair = {n, n + 1};
        mix(reloaded(pair, pair, pair));
        arrays(n);
        numbers(DOUBLES[n % DOUBLES.length], DOUBLES[n / 23 % DOUBLES.length], LONGS[n % 19], LONGS[n / 19 % 19]);
        mix(index(n, n + 1));
    }

    public static void main(String[] args) throws CloneNotSupportedException {
        for (int round = 0; round < 2; round++) {
            for (int n = 0; n < HOT; n++) usual(n);
            report("usual");
            for (int which = 0; which < 16; which++) {
                try {
                    fail(which);
                    show(which, "passed");
                } catch (RuntimeException | CloneNotSupportedException e) {
                    show(which, e);
                }
            }
        }
        double[] first = new double[50];
        boolean isSteady = true;
        for (int n = 0; n < 2 * HOT; n++) {
            double value = waves(0.1 + n % 50 * 0.37);
            if (n < 50) first[n] = value;
            isSteady &= first[n % 50] == value;
        }
        show("the tiers agree", isSteady, Math.fma(0.1, 10, -1));
        Object referent = new Object();
        WeakReference<Object> reference = new WeakReference<>(referent);
        for (int n = 0; n < HOT; n++) mix(isCleared(reference) || referent.hashCode() != System.identityHashCode(referent));
        report("held");
        referent = null;
        System.gc();
        show("cleared", isCleared(reference));
    }
}
