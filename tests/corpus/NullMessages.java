import static support.Check.*;

import java.util.List;

/** A null pointer's message says what failed and which expression was null, on every tier. */
public class NullMessages {
    static NullMessages shared;
    static int[][] table = new int[300][];
    static Object sink;

    NullMessages next;
    NullMessages[] children = new NullMessages[2];
    long wide;
    int position = 1;

    static NullMessages nothing(String text, long number, StringBuilder[] more) {
        return null;
    }

    int zero() {
        return 0;
    }

    void fail(int which, long padding, NullMessages given, Object other) throws Exception {
        boolean[] flags = null;
        double[] numbers = null;
        switch (which) {
            case 0 -> sink = given.next;
            case 1 -> given.wide = padding;
            case 2 -> sink = next.children;
            case 3 -> shared.zero();
            case 4 -> sink = flags[0];
            case 5 -> numbers[1] = 2;
            case 6 -> sink = table[200].length;
            case 7 -> children[position].fail(0, 0, null, null);
            case 8 -> children[zero()].wide += 1;
            case 9 -> nothing("", 1, null).toString();
            case 10 -> sink = ((String) other).length();
            case 11 -> ((List<?>) other).toArray(new Object[0]);
            case 12 -> throw (Exception) other;
            case 13 -> sink = (which > 0 ? given : next).next;
            case 14 -> table[position + 1][0]++;
            case 15 -> sink = (int) (Integer) other;
            case 16 -> throw new NullPointerException();
            case 17 -> System.arraycopy(other, 0, table, 0, 0);
            case 18 -> sink = self().children[0].next;
            case 19 -> {
                synchronized (other) {
                    sink = this;
                }
            }
            case 20 -> {
                given = next;
                given.position = 2;
            }
            case 21 -> {
                NullMessages deep = new NullMessages();
                deep.next = deep;
                sink = deep.next.next.next.next.next.children[1].next;
            }
            case 22 -> {
                try {
                    throw new IllegalStateException();
                } catch (IllegalStateException e) {
                    sink = e.getCause().getCause();
                }
            }
            case 23 -> ((Object[]) other)[0] = this;
            case 24 -> ((int[]) other).clone();
            case 25 -> sink = (new int[1][])[0].length;
            case 26 -> {
                long[][][][][][] grid = new long[1][1][1][1][1][];
                sink = grid[0][0][0][0][0].length;
            }
            default -> sink = which;
        }
    }

    NullMessages self() {
        return this;
    }

    public static void main(String[] args) throws Exception {
        NullMessages subject = new NullMessages();
        for (int round = 0; round < 3; round++) {
            for (int which = 0; which < 27; which++) {
                try {
                    subject.fail(which, 1, null, null);
                } catch (NullPointerException e) {
                    show(which, e.getMessage());
                }
            }
            for (int i = 0; i < HOT; i++) subject.fail(-1, 1, null, null);
        }
    }
}
