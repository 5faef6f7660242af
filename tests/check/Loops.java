// undone-by: select flatten hoist peel unswitch unroll-and-jam counted-loops range-checks unroll polls
public class Loops {
    int[] values = new int[200];
    int[][] rows = new int[40][40];
    int scale = 3;

    /// CHECK-START: choice select (after)
    /// CHECK: ? c : b
    static int choice(int a, int b, int c) {
        return (a & 1) == 0 ? c : b;
    }

    /// CHECK-START: fewTurns flatten (after)
    /// CHECK-NOT: poll
    /// CHECK: load int a[2]
    static int fewTurns(int[] a) {
        int sum = 0;
        for (int i = 0; i < 3; i++) sum += a[i];
        return sum;
    }

    /// CHECK-START: invariant hoist (before)
    /// CHECK: poll
    /// CHECK: load this.scale
    /// CHECK-START: invariant hoist (after)
    /// CHECK: load this.scale
    /// CHECK: poll
    /// CHECK-NOT: load this.
    long invariant() {
        long sum = 1;
        for (int i = 0; i < values.length; i++) sum = sum * sum + values[i] * scale;
        return sum;
    }

    // The array is null when the loop does not turn, so its check cannot be made before the loop.
    /// CHECK-START: perhapsEmpty remarks
    /// CHECK: peel:first-turn
    static long perhapsEmpty(int[] a, int count) {
        long sum = 1;
        for (int i = 0; i < count; i++) sum = sum * sum + a[i];
        return sum;
    }

    /// CHECK-START: eitherWay remarks
    /// CHECK: unswitch:fixed-branch
    static void eitherWay(int[] a, boolean clears) {
        for (int i = 1; i < a.length; i++) {
            if (clears) a[i] = 0;
            else a[i - 1] += a[i];
        }
    }

    /// CHECK-START: columns remarks
    /// CHECK: 8 turns share the inner loop
    static void columns(int[][] a, int n) {
        for (int j = 1; j < n; j++) for (int k = 0; k < n; k++) a[k][j] += a[k][0];
    }

    // The fast copy has its loads one after the other. Only the original loop checks.
    /// CHECK-START: recurrence final
    /// CHECK: = load int a[
    /// CHECK-NOT: guard
    /// CHECK: = load int a[
    /// CHECK-NOT: guard
    /// CHECK: = load int a[
    /// CHECK: guard {{.*}} <u
    /// CHECK-START: recurrence remarks
    /// CHECK: made once, before the loop
    static long recurrence(int[] a, int from, int to) {
        long sum = 1;
        for (int i = from; i < to; i++) sum = sum * sum + a[i];
        return sum;
    }

    /// CHECK-START: indirect remarks
    /// CHECK: range check kept: index may be negative
    static int indirect(int[] a, int[] positions) {
        int sum = 0;
        for (int position : positions) sum += a[position & -256];
        return sum;
    }

    /// CHECK-START: bounded final
    /// CHECK-NOT: poll
    static long bounded(long x) {
        for (int i = 0; i < 1001; i++) x = x * x + i;
        return x;
    }

    public static void main(String[] args) {
        Loops loops = new Loops();
        for (int turn = 0; turn < 4000; turn++) {
            choice(turn, 1, 2);
            fewTurns(loops.values);
            loops.invariant();
            perhapsEmpty(turn % 4 == 0 ? null : loops.values, turn % 4 == 0 ? 0 : 100);
            eitherWay(loops.values, turn % 2 == 0);
            columns(loops.rows, 40);
            recurrence(loops.values, 1, 150);
            indirect(loops.values, loops.values);
            bounded(turn);
        }
    }
}
