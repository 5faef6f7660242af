// undone-by: constants constants:literal constants:static-final
public class Constants {
    static final int[] TABLE = {1, 2, 3};
    static final long SEED = Long.parseLong("42");
    static int counter = 7;

    /// CHECK-START: classLiteral constants (before)
    /// CHECK: literal String.class
    /// CHECK-START: classLiteral constants (after)
    /// CHECK-NOT: literal
    /// CHECK: return String.class
    static Class<?> classLiteral() {
        return String.class;
    }

    /// CHECK-START: stringLiteral ir
    /// CHECK: literal "v0"
    /// CHECK-START: stringLiteral final
    /// CHECK-NOT: literal
    /// CHECK: return "v0"
    static String stringLiteral(int unused) {
        return "v0";
    }

    /// CHECK-START: number ir
    /// CHECK: load Constants.SEED
    /// CHECK-START: number folded
    /// CHECK: return 43L
    static long number() {
        return SEED + 1;
    }

    // The array is a constant, and what it holds is not.
    /// CHECK-START: element folded
    /// CHECK-NOT: TABLE
    /// CHECK: load int <int[]>[1]
    static int element() {
        return TABLE[1];
    }

    /// CHECK-START: mutable folded
    /// CHECK: load Constants.counter
    /// CHECK-START: mutable remarks
    /// CHECK: not folded: field counter is not final
    static int mutable() {
        return counter;
    }

    /// CHECK-START: standardOutput folded
    /// CHECK: load System.out
    static Object standardOutput() {
        return System.out;
    }

    public static void main(String[] args) {
        classLiteral();
        stringLiteral(0);
        number();
        element();
        mutable();
        standardOutput();
    }
}
