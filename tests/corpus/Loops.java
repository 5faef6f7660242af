import static support.Check.*;

/** Loops that tempt a compiler to drop a bounds check, hoist a load, or miscount at the end of the range. */
public class Loops {
    int limit;

    /** The stores before a failing one must have happened, and none after. */
    static void fill(int[] array, int from, int to, int offset) {
        int i = from;
        try {
            for (; i < to; i++) array[i + offset] += i;
        } catch (ArrayIndexOutOfBoundsException | NullPointerException e) {
            mix(kind(e));
        }
        mix(i);
    }

    static int count(int from, int to, int step) {
        int turns = 0;
        for (int i = from; i <= to && turns < 50; i += step) turns++;
        return turns;
    }

    static long backwards(byte[] array, int from) {
        long sum = 0;
        for (int i = from; i >= 0; i -= 3) sum = sum * 3 + array[i];
        return sum;
    }

    /** The division and the load are invariant, but must not run when the loop does not. */
    static int invariant(int turns, int divisor, Loops holder) {
        int sum = 0;
        for (int i = 0; i < turns; i++) sum += 1000 / divisor + holder.limit;
        return sum;
    }

    int shrinking(Loops other) {
        int turns = 0;
        for (limit = 20; turns < limit; turns++) other.limit--;
        return turns;
    }

    static void addRow(int[][] rows, int from, int to, int shift, int length) {
        for (int k = 0; k < length; k++) rows[to][k + shift] += rows[from][k];
    }

    static void mixAll(int[] array) {
        for (int value : array) mix(value);
    }

    public static void main(String[] args) {
        int[] array = new int[37];
        for (int i = 0; i < HOT; i++) fill(array, i % 5, 30 + i % 5, i % 3);
        int[] edges = {0, 1, -1, 36, 37, 38, Integer.MAX_VALUE, Integer.MIN_VALUE};
        for (int from : edges) for (int to : edges) for (int offset : edges) fill(array, from, to, offset);
        fill(null, 0, 0, 0);
        fill(null, 0, 1, 0);
        mixAll(array);
        report("bounds");

        for (int i = 0; i < HOT; i++) mix(count(0, i % 40, 1 + i % 3));
        for (int step = -1; step < 4; step++) mix(count(Integer.MAX_VALUE - 5, Integer.MAX_VALUE, step));
        report("overflowing counter");

        byte[] bytes = {1, -2, 3, -4, 5, -6, 7, -8, 9, -10};
        for (int i = 0; i < HOT; i++) mix(backwards(bytes, i % 11 - 1));
        report("backwards");

        Loops holder = new Loops(), other = new Loops();
        for (int i = 0; i < HOT; i++) mix(invariant(1 + i % 9, 1 + i % 7, holder));
        mix(invariant(0, 0, null));
        for (int i = 0; i < 2 * HOT; i++) mix(holder.shrinking(i < HOT ? other : holder));
        report("invariants");

        int[][] rows = {INTS.clone(), INTS.clone(), null};
        rows[2] = rows[0];
        for (int i = 0; i < HOT; i++) addRow(rows, 0, 1, i % 3, i % 17);
        for (int i = 0; i < HOT; i++) addRow(rows, i % 2, 2, i % 3, i % 17);
        mixAll(rows[0]);
        mixAll(rows[1]);
        report("rows that overlap");
    }
}
