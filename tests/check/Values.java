// undone-by: gvn loads dead-code booleans division division:quotient division:remainder
// undone-by: simplify:known-order division:near-power
// undone-by: simplify:constant simplify:known-outcome simplify:known-key simplify:new-length simplify:whole-byte
public class Values {
    int field;

    /// CHECK-START: repeated folded
    /// CHECK: a * b
    /// CHECK-NOT: *
    static int repeated(int a, int b) {
        return a * b + b * a;
    }

    /// CHECK-START: reloaded folded
    /// CHECK-NOT: load
    /// CHECK: return value
    int reloaded(int value) {
        field = value;
        return field;
    }

    /// CHECK-START: unused ir
    /// CHECK: a * b
    /// CHECK-START: unused dead-code (after)
    /// CHECK-NOT: a * b
    static int unused(int a, int b) {
        int product = a * b;
        return a;
    }

    /// CHECK-START: less ir
    /// CHECK: if a < b
    /// CHECK-START: less folded
    /// CHECK: int = a < b
    static boolean less(int a, int b) {
        return a < b;
    }

    /// CHECK-START: quotient final
    /// CHECK-NOT: /
    static int quotient(int x) {
        return x / 7;
    }

    /// CHECK-START: remainder final
    /// CHECK-NOT: %
    static long remainder(long x) {
        return x % 10;
    }

    /// CHECK-START: nearPower final
    /// CHECK: x << 5
    /// CHECK-NOT: *
    static int nearPower(int x) {
        return x * 31;
    }

    /// CHECK-START: computed folded
    /// CHECK: return 3.0d
    static double computed() {
        double half = 1.5;
        return half + half;
    }

    /// CHECK-START: inRange folded
    /// CHECK: guard {{.*}} <u
    /// CHECK-NOT: guard
    static int inRange(int[] array, int index) {
        return array[index] + array[index];
    }

    /// CHECK-START: chosen folded
    /// CHECK-NOT: switch
    static int chosen() {
        int key = 2;
        switch (key) {
            case 1:
                return 10;
            case 2:
                return 20;
            default:
                return 30;
        }
    }

    /// CHECK-START: smaller folded
    /// CHECK-NOT: min
    static int smaller(int x) {
        return Math.min(x & 7, 8);
    }

    /// CHECK-START: length folded
    /// CHECK: return size
    static int length(int size) {
        return new int[size].length;
    }

    /// CHECK-START: storeByte folded
    /// CHECK: store byte
    static void storeByte(byte[] bytes, byte value) {
        bytes[0] = value;
    }

    public static void main(String[] args) {
        repeated(1, 2);
        new Values().reloaded(1);
        unused(1, 2);
        less(1, 2);
        less(2, 1);
        quotient(1);
        remainder(1);
        nearPower(1);
        computed();
        inRange(new int[1], 0);
        chosen();
        length(1);
        smaller(1);
        storeByte(new byte[1], (byte) 1);
    }
}
