import static support.Check.*;

import java.lang.reflect.Array;
import java.util.Arrays;

/** {@code System.arraycopy}, {@code clone}, and the library's bulk operations. */
public class ArrayCopies {
    static class Sheep implements Cloneable {
        long weight = 1L << 40;
        int[] wool = {1};

        Sheep twin() throws CloneNotSupportedException {
            return (Sheep) clone();
        }
    }

    static String copy(Object from, int start, Object to, int place, int length) {
        try {
            System.arraycopy(from, start, to, place, length);
            return "copied";
        } catch (RuntimeException e) {
            return kind(e);
        }
    }

    static void overlapping(int start, int place, int length) {
        byte[] b = {1, 2, 3, 4, 5, 6, 7, 8, 9};
        char[] c = "abcdefghi".toCharArray();
        int[] n = INTS.clone();
        double[] d = DOUBLES.clone();
        String[] t = {"a", "b", "c", "d", "e", "f", "g", "h", null};
        System.arraycopy(b, start, b, place, length);
        System.arraycopy(c, start, c, place, length);
        System.arraycopy(n, start, n, place, length);
        System.arraycopy(d, start, d, place, length);
        System.arraycopy(t, start, t, place, length);
        mix(Arrays.hashCode(b)); mix(Arrays.hashCode(c)); mix(Arrays.hashCode(n));
        mix(d[place]); mix(Arrays.hashCode(t));
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < HOT; i++) overlapping(i % 4, i / 4 % 4, i / 16 % 7);
        report("overlapping");

        int[] four = new int[4];
        for (int i = 0; i < HOT; i++) copy(INTS, i % 8, four, 0, 4);
        int[] edges = {0, 1, 4, 5, -1, Integer.MAX_VALUE, Integer.MIN_VALUE};
        for (int start : edges) for (int place : edges) for (int length : edges) {
            mix(copy(four, start, four, place, length));
        }
        report("bounds");
        Object[] arrays = {null, "text", four, new float[4], new byte[4], new boolean[4], new Object[4], new int[4][]};
        for (Object from : arrays) for (Object to : arrays) {
            mix(copy(from, 0, to, 0, 0).concat(copy(from, 0, to, 1, 4)));
        }
        report("types");

        String[] strings = {"w", "x", "y", "z"};
        show(copy(new Object[] {"a", null, 3, "d"}, 0, strings, 0, 4), Arrays.toString(strings));
        show(copy(new Integer[2], 0, strings, 2, 2), Arrays.toString(strings));

        int[][] grid = {{1}, {2}};
        show(grid.clone() != grid, grid.clone()[1] == grid[1], kind(((Object[]) strings).clone()),
                new long[0].clone().length);
        Sheep sheep = new Sheep();
        for (int i = 0; i < HOT; i++) sheep = sheep.twin();
        show(sheep.weight, sheep.twin().wool == sheep.wool, sheep.twin() != sheep);
        try {
            new ArrayCopies().clone();
        } catch (CloneNotSupportedException e) {
            show(e);
        }

        long[] longs = Arrays.copyOf(LONGS, 40);
        Arrays.fill(longs, 30, 35, -9);
        show(Arrays.mismatch(longs, LONGS), Arrays.equals(longs, longs.clone()), Arrays.hashCode(longs));
        show(kind(Arrays.copyOf(strings, 9, CharSequence[].class)), kind(Array.newInstance(char.class, 1, 2)));
    }
}
