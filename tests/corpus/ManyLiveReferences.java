// gcstress: 50
import static support.Check.*;

/** So many references are live at once that compiled code keeps them in their stack slots. */
public class ManyLiveReferences {
    static Object[] last;

    static int[] cell(int value) {
        return new int[] {value};
    }

    static int gather(int seed) {
        int[] a0 = cell(seed + 0), b0 = cell(seed + 1), c0 = cell(seed + 2), d0 = cell(seed + 3);
        int[] a1 = cell(seed + 4), b1 = cell(seed + 5), c1 = cell(seed + 6), d1 = cell(seed + 7);
        int[] a2 = cell(seed + 8), b2 = cell(seed + 9), c2 = cell(seed + 10), d2 = cell(seed + 11);
        int[] a3 = cell(seed + 12), b3 = cell(seed + 13), c3 = cell(seed + 14), d3 = cell(seed + 15);
        int[] a4 = cell(seed + 16), b4 = cell(seed + 17), c4 = cell(seed + 18), d4 = cell(seed + 19);
        int[] a5 = cell(seed + 20), b5 = cell(seed + 21), c5 = cell(seed + 22), d5 = cell(seed + 23);
        int[] a6 = cell(seed + 24), b6 = cell(seed + 25), c6 = cell(seed + 26), d6 = cell(seed + 27);
        int[] a7 = cell(seed + 28), b7 = cell(seed + 29), c7 = cell(seed + 30), d7 = cell(seed + 31);
        int[] a8 = cell(seed + 32), b8 = cell(seed + 33), c8 = cell(seed + 34), d8 = cell(seed + 35);
        int[] a9 = cell(seed + 36), b9 = cell(seed + 37), c9 = cell(seed + 38), d9 = cell(seed + 39);
        for (int i = 0; i < 3; i++) {
            int[] swapped = a0;
            a0 = b9;
            b9 = swapped;
            last = new Object[] {swapped, cell(i)};
        }
        last = new Object[] {
            a0, b0, c0, d0, a1, b1, c1, d1, a2, b2, c2, d2, a3, b3, c3, d3, a4, b4, c4, d4,
            a5, b5, c5, d5, a6, b6, c6, d6, a7, b7, c7, d7, a8, b8, c8, d8, a9, b9, c9, d9,
        };
        return a0[0] / (HOT - seed) + d9[0];
    }

    public static void main(String[] args) {
        for (int seed = 0; seed <= HOT; seed++) {
            try {
                mix(gather(seed));
            } catch (ArithmeticException e) {
                show(e.getMessage());
            }
            for (Object each : last) mix(((int[]) each)[0]);
        }
        report("cells");
    }
}
