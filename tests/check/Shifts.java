// undone-by: shifts shifts:count-zero shifts:count-wraps shifts:count-masked shifts:right-left shifts:right-mask-left
// undone-by: shifts:mask-left shifts:left-left shifts:double-left shifts:add-left shifts:left-right
// undone-by: shifts:left-add-right shifts:mask-right shifts:right-right shifts:sign-bit shifts:right-mask
public class Shifts {
    /// CHECK-START: countZero folded
    /// CHECK: return x
    static int countZero(int x) {
        return x << 0;
    }

    /// CHECK-START: countWraps folded
    /// CHECK: x >>> 4
    static long countWraps(long x) {
        return x >>> 68;
    }

    /// CHECK-START: countMasked folded
    /// CHECK-NOT: &
    /// CHECK: x >> y
    static int countMasked(int x, int y) {
        return x >> (y & 31);
    }

    // A long has a sixth bit of count.
    /// CHECK-START: countMaskedTooFar folded
    /// CHECK: y & 31
    static long countMaskedTooFar(long x, int y) {
        return x >> (y & 31);
    }

    /// CHECK-START: rightLeftSame folded
    /// CHECK: x & -16
    static int rightLeftSame(int x) {
        return (x >>> 4) << 4;
    }

    /// CHECK-START: rightLeftFurther folded
    /// CHECK: <<T:\S+>>: int = x << 4
    /// CHECK-NEXT: = <<T>> & -256
    /// CHECK-START: rightLeftFurther shifts (before)
    /// CHECK: <<T:\S+>>: int = x >> 4
    /// CHECK-NEXT: = <<T>> << 8
    static int rightLeftFurther(int x) {
        return (x >> 4) << 8;
    }

    /// CHECK-START: rightLeftLess folded
    /// CHECK: <<T:\S+>>: long = x >> 4
    /// CHECK-NEXT: = <<T>> & -16L
    static long rightLeftLess(long x) {
        return (x >> 8) << 4;
    }

    /// CHECK-START: rightMaskLeft folded
    /// CHECK: <<T:\S+>>: long = x << 4
    /// CHECK-NEXT: = <<T>> & 256L
    static long rightMaskLeft(long x) {
        return ((x >> 4) & 1) << 8;
    }

    /// CHECK-START: rightAnyMaskLeft folded
    /// CHECK: <<T:\S+>>: int = y << 4
    /// CHECK-NEXT: = x & <<T>>
    static int rightAnyMaskLeft(int x, int y) {
        return ((x >> 4) & y) << 4;
    }

    /// CHECK-START: maskLeft folded
    /// CHECK-NOT: &
    /// CHECK: x << 24
    static int maskLeft(int x) {
        return (x & 0xFF) << 24;
    }

    /// CHECK-START: leftLeft folded
    /// CHECK: x << 7
    static int leftLeft(int x) {
        return (x << 3) << 4;
    }

    /// CHECK-START: leftLeftOut folded
    /// CHECK: return 0
    static int leftLeftOut(int x) {
        return (x << 30) << 4;
    }

    /// CHECK-START: doubleLeft folded
    /// CHECK: x << 4
    static int doubleLeft(int x) {
        return (x + x) << 3;
    }

    /// CHECK-START: addLeft folded
    /// CHECK: <<T:\S+>>: int = x << 2
    /// CHECK-NEXT: = <<T>> + 12
    static int addLeft(int x) {
        return (x + 3) << 2;
    }

    /// CHECK-START: leftRightFits folded
    /// CHECK: return x
    static int leftRightFits(int wide) {
        int x = wide >> 24;
        return (x << 16) >> 16;
    }

    /// CHECK-START: leftRightMayNotFit folded
    /// CHECK: <<T:\S+>>: int = x << 24
    /// CHECK-NEXT: = <<T>> >> 24
    /// CHECK-START: leftRightMayNotFit remarks
    /// CHECK: shifts:left-right not folded
    static int leftRightMayNotFit(int x) {
        return (x << 24) >> 24;
    }

    /// CHECK-START: leftRightUnsigned folded
    /// CHECK: x & 255
    static int leftRightUnsigned(int x) {
        return (x << 24) >>> 24;
    }

    /// CHECK-START: leftAddRight folded
    /// CHECK-NOT: <<
    /// CHECK: y >>> 8
    /// CHECK: & 16777215
    static int leftAddRight(int x, int y) {
        return ((x << 8) + y) >>> 8;
    }

    // The top byte keeps its sign.
    /// CHECK-START: maskRight folded
    /// CHECK-NOT: &
    /// CHECK: x >> 24
    /// CHECK-NOT: &
    static int maskRight(int x) {
        return (x & 0xFF000000) >> 24;
    }

    /// CHECK-START: rightRight folded
    /// CHECK: x >> 60
    static long rightRight(long x) {
        return (x >> 30) >> 30;
    }

    /// CHECK-START: rightRightOut folded
    /// CHECK: x >> 31
    static int rightRightOut(int x) {
        return (x >> 30) >> 30;
    }

    /// CHECK-START: signBit folded
    /// CHECK: x >>> 31
    static int signBit(int x) {
        return (x >> 3) >>> 31;
    }

    /// CHECK-START: rightMask folded
    /// CHECK: x >>> 24
    /// CHECK-NOT: &
    static int rightMask(int x) {
        return (x >> 24) & 0xFF;
    }

    public static void main(String[] args) {
        countZero(1);
        countWraps(1);
        countMasked(1, 1);
        countMaskedTooFar(1, 1);
        rightLeftSame(1);
        rightLeftFurther(1);
        rightLeftLess(1);
        rightMaskLeft(1);
        rightAnyMaskLeft(1, 1);
        maskLeft(1);
        leftLeft(1);
        leftLeftOut(1);
        doubleLeft(1);
        addLeft(1);
        leftRightFits(1);
        leftRightMayNotFit(1);
        leftRightUnsigned(1);
        leftAddRight(1, 1);
        maskRight(1);
        rightRight(1);
        rightRightOut(1);
        signBit(1);
        rightMask(1);
    }
}
