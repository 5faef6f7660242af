// undone-by: vectorise
import java.nio.ByteBuffer;

public class Vectors {
    /// CHECK-START: add final
    /// CHECK: = load_lanes
    static void add(int[] to, int[] from) {
        for (int i = 0; i < to.length; i++) to[i] += from[i];
    }

    /// CHECK-START: search final
    /// CHECK: = load_lanes
    static int search(byte[] bytes) {
        for (int i = 0; i < bytes.length; i++) if (bytes[i] < 0) return i;
        return -1;
    }

    /// CHECK-START: hash final
    /// CHECK: = load_lanes
    static int hash(byte[] bytes) {
        int hash = 1;
        for (byte next : bytes) hash = 31 * hash + next;
        return hash;
    }

    /// CHECK-START: clamp final
    /// CHECK: = load_lanes
    static void clamp(float[] values) {
        for (int i = 0; i < values.length; i++) values[i] = Math.min(1, Math.max(0, values[i]));
    }

    /// CHECK-START: pairs remarks
    /// CHECK: vectorised in
    static void pairs(int[] a) {
        for (int i = 0; i < a.length - 1; i += 2) {
            a[i] += 3;
            a[i + 1] += 5;
        }
    }

    /// CHECK-START: fill final
    /// CHECK: store_lanes
    static void fill(ByteBuffer buffer) {
        for (int i = 0; i < buffer.limit(); i++) buffer.put(i, (byte) i);
    }

    /// CHECK-START: sum remarks
    /// CHECK: not vectorised: a floating-point total must keep its order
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
        ByteBuffer direct = ByteBuffer.allocateDirect(100);
        for (int turn = 0; turn < 1000; turn++) {
            add(new int[100], new int[100]);
            search(new byte[100]);
            hash(new byte[100]);
            clamp(new float[100]);
            pairs(new int[100]);
            fill(direct);
            sum(new double[100]);
            prefix(new int[100]);
        }
    }
}
