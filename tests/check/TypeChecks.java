// undone-by: type-checks type-checks:null-object type-checks:known-class type-checks:tested-above
// undone-by: type-checks:own-element type-checks:final-class type-checks:leaf-class type-checks:one-probe
// undone-by: type-checks:not-null type-checks:by-profile
public class TypeChecks {
    interface Marked {}

    static class Top {}

    static class Middle extends Top {}

    static class Leaf extends Middle implements Marked {}

    /// CHECK-START: ofNull folded
    /// CHECK: return 0
    static boolean ofNull() {
        Object nothing = null;
        return nothing instanceof Top;
    }

    /// CHECK-START: upward ir
    /// CHECK: guard middle null or instanceof TypeChecks$Top
    /// CHECK-START: upward folded
    /// CHECK-NOT: guard
    static Top upward(Middle middle) {
        return (Top) (Object) middle;
    }

    /// CHECK-START: unrelated folded
    /// CHECK: return 0
    static boolean unrelated(Top top) {
        return (Object) top instanceof Number;
    }

    // Only the test for null is left.
    /// CHECK-START: onlyNull folded
    /// CHECK: middle != null
    static boolean onlyNull(Middle middle) {
        return (Object) middle instanceof Top;
    }

    /// CHECK-START: castAfterTest folded
    /// CHECK: TypeChecks$Middle
    /// CHECK-NOT: TypeChecks$Middle
    static Object castAfterTest(Object object) {
        return object instanceof Middle ? (Middle) object : null;
    }

    /// CHECK-START: failedAbove folded
    /// CHECK: TypeChecks$Marked
    /// CHECK-NOT: TypeChecks$Marked
    static int failedAbove(Object object) {
        if (object instanceof Marked) {
            return 1;
        }
        return object instanceof Marked ? 2 : 3;
    }

    /// CHECK-START: moveWithin ir
    /// CHECK: instanceof
    /// CHECK-START: moveWithin folded
    /// CHECK-NOT: instanceof
    static void moveWithin(Object[] array) {
        array[0] = array[1];
    }

    /// CHECK-START: ofNew ir
    /// CHECK: Class.isInstance
    /// CHECK-START: ofNew folded
    /// CHECK-NOT: new
    /// CHECK: = int[] subtype_of
    static boolean ofNew(Class<?> type) {
        return type.isInstance(new int[1]);
    }

    /// CHECK-START: afterNullTest folded
    /// CHECK: object instanceof
    static boolean afterNullTest(Object object, Class<?> type) {
        return object != null && type.isInstance(object);
    }

    /// CHECK-START: profiled folded
    /// CHECK: guard object has_class TypeChecks$Middle else type_profile
    /// CHECK-NEXT: return object
    static Top profiled(Object object) {
        return (Top) object;
    }

    /// CHECK-START: ofFinal folded
    /// CHECK: has_class String
    static boolean ofFinal(Object object) {
        return object instanceof String;
    }

    /// CHECK-START: ofLeaf folded
    /// CHECK: has_class TypeChecks$Leaf
    static boolean ofLeaf(Object object) {
        return object instanceof Leaf;
    }

    /// CHECK-START: ofAncestor folded
    /// CHECK: has_supertype TypeChecks$Top
    /// CHECK-START: ofAncestor asm
    /// CHECK-NOT: call
    static boolean ofAncestor(Object object) {
        return object instanceof Top;
    }

    public static void main(String[] args) {
        ofNull();
        upward(new Middle());
        unrelated(new Top());
        onlyNull(new Middle());
        moveWithin(new Object[2]);
        ofNew(String.class);
        profiled(new Middle());
        for (Object object : new Object[] {new Leaf(), "", 1, null}) {
            castAfterTest(object);
            failedAbove(object);
            afterNullTest(object, Top.class);
            ofFinal(object);
            ofLeaf(object);
            ofAncestor(object);
        }
    }
}
