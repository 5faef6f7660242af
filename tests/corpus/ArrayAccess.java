import static support.Check.*;

/** Arrays of every type and rank: creation, defaults, loads, stores and bounds. */
public class ArrayAccess {
    static void everyType(int length, int value) {
        boolean[] z = new boolean[length];
        byte[] b = new byte[length];
        char[] c = new char[length];
        short[] s = new short[length];
        int[] n = new int[length];
        long[] j = new long[length];
        float[] f = new float[length];
        double[] d = new double[length];
        String[] t = new String[length];
        for (int i = 0; i < length; i += 2) {
            z[i] = value < 0; b[i] = (byte) value; c[i] = (char) value; s[i] = (short) value; n[i] = value;
            j[i] = (long) value << 20; f[i] = value; d[i] = value / 3.0; t[i] = "text";
        }
        for (int i = 0; i < length; i++) {
            mix(z[i]); mix(b[i]); mix(c[i]); mix(s[i]); mix(n[i]); mix(j[i]); mix(f[i]); mix(d[i]); mix(t[i]);
        }
    }

    static long load(long[] array, int index) {
        try {
            return array[index];
        } catch (ArrayIndexOutOfBoundsException e) {
            return -1;
        } catch (NullPointerException e) {
            return -2;
        }
    }

    static int aliased(int[] a, int[] b, int i, int j) {
        a[i] = 1;
        int before = b[j];
        b[j] = 2;
        return a[i] * 100 + before * 10 + b[j];
    }

    static String cube(int a, int b, int c) {
        try {
            short[][][] cube = new short[a][b][c];
            if (a > 1 && b > 0 && c > 0) {
                cube[1][b - 1][c - 1] = 7;
                mix(cube[0][b - 1][c - 1] + cube[1][b - 1][c - 1] + cube[1].length + cube[1][0].length);
            }
            return kind(cube);
        } catch (NegativeArraySizeException e) {
            return kind(e);
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < HOT; i++) everyType(i % 6, INTS[i % INTS.length]);
        report("every type");
        for (int i = 0; i < HOT; i++) mix(load(LONGS, i % LONGS.length));
        for (int index : INTS) mix(load(LONGS, index) + load(new long[0], index) + load(null, index));
        mix(load(LONGS, LONGS.length));
        report("bounds");
        int[] first = new int[2], second = new int[2];
        for (int i = 0; i < 2 * HOT; i++) mix(aliased(first, i < HOT ? second : first, i & 1, i >> 1 & 1));
        report("aliases");
        for (int i = 0; i < HOT; i++) mix(cube(2, i % 3, i % 4));
        report("multianewarray");
        show(cube(0, 0, 0), cube(-1, 1, 1), cube(1, 1, -1), cube(0, -1, 1));
        Object[][][] partial = new Runnable[2][3][];
        show(kind(partial), kind(partial[1]), partial[1][2], partial[0] == partial[1]);
    }
}
