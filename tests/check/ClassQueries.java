// undone-by: class-queries class-queries:getClass class-queries:isPrimitive class-queries:isArray
// undone-by: class-queries:isInterface class-queries:isInstance class-queries:isAssignableFrom
// undone-by: class-queries:cast class-queries:known-class
// undone-by: class-queries:known-classes class-queries:same-class class-queries:is-class
public class ClassQueries {
    static final Class<?> FIXED = int[].class;
    Class<?> field = byte.class;

    /// CHECK-START: primitiveLiteral class-queries (before)
    /// CHECK: call Class.isPrimitive(byte.class)
    /// CHECK-START: primitiveLiteral class-queries (after)
    /// CHECK-NOT: call
    /// CHECK-START: primitiveLiteral folded
    /// CHECK: return 1
    static boolean primitiveLiteral() {
        return byte.class.isPrimitive();
    }

    /// CHECK-START: primitiveField folded
    /// CHECK: <<Mirror:\S+>>: ref = load this.field
    /// CHECK: <<Record:\S+>>: class = mirrored <<Mirror>>
    /// CHECK-NEXT: is_primitive <<Record>>
    /// CHECK-START: primitiveField asm
    /// CHECK-NOT: call
    /// CHECK-START: primitiveField remarks
    /// CHECK: not folded: field field is not final
    boolean primitiveField() {
        return field.isPrimitive();
    }

    /// CHECK-START: arrayConstant folded
    /// CHECK: return 1
    static boolean arrayConstant() {
        return FIXED.isArray();
    }

    /// CHECK-START: interfaceLiteral folded
    /// CHECK: return 1
    static boolean interfaceLiteral() {
        return Runnable.class.isInterface();
    }

    /// CHECK-START: anyClass folded
    /// CHECK-NOT: call
    static boolean anyClass(Class<?> type, Class<?> other, Object object) {
        return type.isArray() | type.isInterface() | type.isInstance(object) | type.isAssignableFrom(other);
    }

    /// CHECK-START: instance folded
    /// CHECK: has_class String
    static boolean instance(Object object) {
        return String.class.isInstance(object);
    }

    /// CHECK-START: assignable folded
    /// CHECK-NOT: subtype_of
    /// CHECK: return 0
    static boolean assignable() {
        return Integer.class.isAssignableFrom(Number.class);
    }

    /// CHECK-START: cast class-queries (after)
    /// CHECK-NOT: call
    /// CHECK: guard object null or instanceof Number
    /// CHECK: return object
    static Object cast(Object object) {
        return Number.class.cast(object);
    }

    /// CHECK-START: classOfFinal folded
    /// CHECK: return String.class
    static Class<?> classOfFinal(String text) {
        return text.getClass();
    }

    // No object is of a primitive class.
    /// CHECK-START: classOfObject folded
    /// CHECK: return 0
    static boolean classOfObject(Object object) {
        return object.getClass().isPrimitive();
    }

    /// CHECK-START: sameClass folded
    /// CHECK-NOT: mirror
    /// CHECK-DAG: class_of a
    /// CHECK-DAG: class_of b
    /// CHECK-NOT: mirror
    static boolean sameClass(Object a, Object b) {
        return a.getClass() == b.getClass();
    }

    /// CHECK-START: isClass folded
    /// CHECK: object has_class Thread
    static boolean isClass(Object object) {
        return object.getClass() == Thread.class;
    }

    public static void main(String[] args) {
        primitiveLiteral();
        new ClassQueries().primitiveField();
        arrayConstant();
        interfaceLiteral();
        anyClass(String.class, String.class, "");
        instance("");
        assignable();
        cast(1);
        classOfFinal("");
        classOfObject("");
        for (Object object : new Object[] {"", Thread.currentThread()}) {
            sameClass(object, "");
            isClass(object);
        }
    }
}
