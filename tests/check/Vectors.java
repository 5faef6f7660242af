// undone-by: vectorise
public class Vectors {
    /// CHECK-START: add final
    /// CHECK: = vector
    static void add(int[] to, int[] from) {
        for (int i = 0; i < to.length; i++) to[i] += from[i];
    }

    /// CHECK-START: search final
    /// CHECK: = vector
    static int search(byte[] bytes) {
        for (int i = 0; i < bytes.length; i++) if (bytes[i] < 0) return i;
        return -1;
    }

    /// CHECK-START: hash final
    /// CHECK: = total
    static int hash(byte[] bytes) {
        int hash = 1;
        for (byte next : bytes) hash = 31 * hash + next;
        return hash;
    }

    /// CHECK-START: clamp final
    /// CHECK: = vector
    static void clamp(float[] values) {
        for (int i = 0; i < values.length; i++) values[i] = Math.min(1, Math.max(0, values[i]));
    }

    /// CHECK-START: sum remarks
    /// CHECK: not vectorised: a floating-point sum must keep its order
    static double sum(double[] values) {
        double sum = 0;
        for (double value : values) sum += value;
        return sum;
    }

    /// CHECK-START: prefix remarks
    /// CHECK: not vectorised: a turn needs an element that a turn just before it writes
    static void prefix(int[] a) {
        for (int i = 1; i < a.length; i++) a[i] += a[i - 1];
    }

    public static void main(String[] args) {
        for (int turn = 0; turn < 1000; turn++) {
            add(new int[100], new int[100]);
            search(new byte[100]);
            hash(new byte[100]);
            clamp(new float[100]);
            sum(new double[100]);
            prefix(new int[100]);
        }
    }
}
