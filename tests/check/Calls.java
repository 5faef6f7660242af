// undone-by: inline devirtualise intrinsics leaves
public class Calls {
    interface Shape {
        int sides();
    }

    static class Triangle implements Shape {
        @Override
        public int sides() {
            return 3;
        }
    }

    static class Square implements Shape {
        @Override
        public int sides() {
            return 4;
        }
    }

    static int twice(int x) {
        return x + x;
    }

    static int $noinline$twice(int x) {
        return x + x;
    }

    /// CHECK-START: small ir
    /// CHECK: call Calls.twice(21)
    /// CHECK-START: small folded
    /// CHECK: return 42
    static int small() {
        return twice(21);
    }

    /// CHECK-START: fenced final
    /// CHECK: call Calls.$noinline$twice(21)
    static int fenced() {
        return $noinline$twice(21);
    }

    /// CHECK-START: notOverridden ir
    /// CHECK: call_virtual
    /// CHECK-START: notOverridden folded
    /// CHECK: return 3
    static int notOverridden(Triangle triangle) {
        return triangle.sides();
    }

    /// CHECK-START: profiled ir
    /// CHECK: call_interface
    /// CHECK-START: profiled folded
    /// CHECK: guard shape has_class Calls$Square
    /// CHECK: return 4
    static int profiled(Shape shape) {
        return shape.sides();
    }

    /// CHECK-START: instruction intrinsics (after)
    /// CHECK: bit_count x
    static int instruction(int x) {
        return Integer.bitCount(x);
    }

    /// CHECK-START: leaf ir
    /// CHECK: check_stack
    /// CHECK-START: leaf final
    /// CHECK-NOT: check_stack
    static int leaf(int x) {
        return -x;
    }

    public static void main(String[] args) {
        for (int i = 0; i < 100; i++) {
            small();
            fenced();
            notOverridden(new Triangle());
            profiled(new Square());
            instruction(i);
            leaf(i);
        }
    }
}
