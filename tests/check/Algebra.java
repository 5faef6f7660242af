// undone-by: simplify simplify:add-constants simplify:mul-power simplify:div-power simplify:or-masks
public class Algebra {
    /// CHECK-START: addZero folded
    /// CHECK: return x
    static int addZero(int x) {
        return x + 0;
    }

    /// CHECK-START: addConstants folded
    /// CHECK: x + 7
    static int addConstants(int x) {
        return (x + 3) + 4;
    }

    /// CHECK-START: addCancels folded
    /// CHECK: return x
    static int addCancels(int x, int y) {
        return (x - y) + y;
    }

    /// CHECK-START: subConstant folded
    /// CHECK: x + -3L
    static long subConstant(long x) {
        return x - 3;
    }

    /// CHECK-START: subSelf folded
    /// CHECK: return 0
    static int subSelf(int x) {
        return x - x;
    }

    /// CHECK-START: subCancels folded
    /// CHECK: return y
    static int subCancels(int x, int y) {
        return (x + y) - x;
    }

    /// CHECK-START: mulZero folded
    /// CHECK: return 0
    static int mulZero(int x) {
        return x * 0;
    }

    /// CHECK-START: mulOne folded
    /// CHECK: return x
    static int mulOne(int x) {
        return x * 1;
    }

    /// CHECK-START: mulConstants folded
    /// CHECK: x * 15
    static int mulConstants(int x) {
        return (x * 3) * 5;
    }

    /// CHECK-START: mulPower folded
    /// CHECK: x << 3
    static long mulPower(long x) {
        return 8 * x;
    }

    /// CHECK-START: divOne folded
    /// CHECK: return x
    static int divOne(int x) {
        return x / 1;
    }

    /// CHECK-START: divMinusOne folded
    /// CHECK: 0 - x
    static int divMinusOne(int x) {
        return x / -1;
    }

    /// CHECK-START: divPower folded
    /// CHECK: x >> 3
    static int divPower(int wide) {
        int x = (char) wide;
        return x / 8;
    }

    // A shift would round a negative number down.
    /// CHECK-START: divPowerSigned folded
    /// CHECK: x / 8
    static int divPowerSigned(int x) {
        return x / 8;
    }

    /// CHECK-START: remOne folded
    /// CHECK: return 0
    static int remOne(int x) {
        return x % 1;
    }

    /// CHECK-START: remPower folded
    /// CHECK: x & 7
    static int remPower(int wide) {
        int x = (char) wide;
        return x % 8;
    }

    /// CHECK-START: andSelf folded
    /// CHECK: return x
    static int andSelf(int x) {
        return x & x;
    }

    /// CHECK-START: andKeepsAll folded
    /// CHECK: return x
    static int andKeepsAll(int wide) {
        int x = (char) wide;
        return x & 0xFFFF;
    }

    /// CHECK-START: andConstants folded
    /// CHECK: x & 15
    static int andConstants(int x) {
        return (x & 0xFF) & 0xF0F;
    }

    /// CHECK-START: orSelf folded
    /// CHECK: return x
    static int orSelf(int x) {
        return x | x;
    }

    /// CHECK-START: orAddsNothing folded
    /// CHECK: return x
    static int orAddsNothing(int x) {
        return x | 0;
    }

    /// CHECK-START: orConstants folded
    /// CHECK: x | 5
    static int orConstants(int x) {
        return (x | 1) | 4;
    }

    /// CHECK-START: orMasks folded
    /// CHECK: x & 5
    static int orMasks(int x) {
        return (x & 1) | (x & 4);
    }

    /// CHECK-START: xorZero folded
    /// CHECK: return x
    static int xorZero(int x) {
        return x ^ 0;
    }

    /// CHECK-START: xorSelf folded
    /// CHECK: return 0
    static int xorSelf(int x) {
        return x ^ x;
    }

    /// CHECK-START: xorConstants folded
    /// CHECK: x ^ 5
    static int xorConstants(int x) {
        return (x ^ 1) ^ 4;
    }

    /// CHECK-START: alreadyNarrow folded
    /// CHECK: x >> 1
    /// CHECK-NOT: to_byte
    static int alreadyNarrow(int wide) {
        int x = (byte) wide;
        return (byte) (x >> 1);
    }

    /// CHECK-START: roundTrip folded
    /// CHECK: return x
    static int roundTrip(int x) {
        return (int) (long) x;
    }

    /// CHECK-START: oneResult folded
    /// CHECK: return 0
    static int oneResult(int wide) {
        int x = (char) wide;
        return x >> 16;
    }

    /// CHECK-START: threeWay folded
    /// CHECK-NOT: cmp
    static boolean threeWay(long x, long y) {
        return x < y;
    }

    public static void main(String[] args) {
        addZero(1);
        addConstants(1);
        addCancels(1, 1);
        subConstant(1);
        subSelf(1);
        subCancels(1, 1);
        mulZero(1);
        mulOne(1);
        mulConstants(1);
        mulPower(1);
        divOne(1);
        divMinusOne(1);
        divPower(1);
        divPowerSigned(1);
        remOne(1);
        remPower(1);
        andSelf(1);
        andKeepsAll(1);
        andConstants(1);
        orSelf(1);
        orAddsNothing(1);
        orConstants(1);
        orMasks(1);
        xorZero(1);
        xorSelf(1);
        xorConstants(1);
        alreadyNarrow(1);
        roundTrip(1);
        oneResult(1);
        threeWay(1, 1);
    }
}
