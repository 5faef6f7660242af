// undone-by: direct-calls peephole implicit-nulls frames layout type-checks:by-profile
public class MachineCode {
    static class Shape {}

    static class Square extends Shape {}

    int size;

    /// CHECK-START: $noinline$leaf asm
    /// CHECK-NOT: {{push|test}}
    /// CHECK: on null
    /// CHECK-NOT: push
    /// CHECK: ret
    static int $noinline$leaf(MachineCode object) {
        return object.size;
    }

    /// CHECK-START: caller asm
    /// CHECK: call MachineCode.$noinline$leaf
    /// CHECK: cmp dword ptr [r15+{{\w+}}], 0
    static int caller(MachineCode object) {
        return $noinline$leaf(object) + 1;
    }

    // The loop's one jump is its test.
    /// CHECK-START: $noinline$halve asm
    /// CHECK-NOT: jmp
    /// CHECK: ret
    static long $noinline$halve(long x) {
        for (int i = 0; i < 99; i += (int) x & 1 | 1) x = x * x >>> 1;
        return x;
    }

    /// CHECK-START: isShape folded
    /// CHECK: has_class MachineCode$Square else type_profile
    /// CHECK: return 1
    static boolean isShape(Object object) {
        return object instanceof Shape;
    }

    public static void main(String[] args) {
        for (int turn = 0; turn < 4000; turn++) {
            caller(new MachineCode());
            $noinline$halve(turn);
            isShape(new Square());
        }
    }
}
