import static support.Check.*;

import java.io.Serializable;

/** The methods of {@code Class} that a JIT folds, on literals, static finals, fields, arguments and null. */
public class ClassQueries {
    interface Marker {}
    static class Base {}
    static final class Leaf extends Base implements Marker {}

    static class Untouched {
        static { show("a query must not initialise its class"); }
    }

    static final Class<?> PRIMITIVE = byte.class, ARRAY = Leaf[].class, INTERFACE = Marker.class, NONE = null;
    static final Object CONSTANT = new Leaf();
    static final Class<?>[] TYPES = {
        Object.class, Base.class, Leaf.class, Marker.class, Cloneable.class, Serializable.class, Deprecated.class,
        int.class, long.class, void.class, Integer.class, int[].class, long[].class, int[][].class, Object[].class,
        Base[].class, Leaf[].class, Marker[].class, Cloneable[].class, Untouched.class, null,
    };
    static final Object[] VALUES = {
        new Leaf(), new Base(), new Object(), 1, new int[0], new int[0][], new Leaf[0], new Marker[0], int.class, null,
    };

    static Class<?> mutable = Object.class;
    final Class<?> field;

    ClassQueries(Class<?> field) { this.field = field; }

    static int traits(Class<?> type) {
        return (type.isPrimitive() ? 1 : 0) | (type.isArray() ? 2 : 0) | (type.isInterface() ? 4 : 0);
    }

    static void constantTraits() {
        mix(Object.class.isPrimitive()); mix(byte.class.isPrimitive()); mix(void.class.isPrimitive());
        mix(Void.class.isPrimitive()); mix(int[].class.isPrimitive()); mix(Untouched.class.isPrimitive());
        mix(int[].class.isArray()); mix(int.class.isArray());
        mix(Object.class.isArray()); mix(Marker[][].class.isArray());
        mix(Marker.class.isInterface()); mix(Marker[].class.isInterface()); mix(Deprecated.class.isInterface());
        mix(int.class.isInterface()); mix(traits(PRIMITIVE)); mix(traits(ARRAY)); mix(traits(INTERFACE));
        mix(Base.class.isAssignableFrom(Leaf.class)); mix(Leaf.class.isAssignableFrom(Base.class));
        mix(int.class.isAssignableFrom(int.class)); mix(long.class.isAssignableFrom(int.class));
        mix(Object.class.isAssignableFrom(int.class)); mix(Object.class.isAssignableFrom(INTERFACE));
        mix(Object[].class.isAssignableFrom(int[].class)); mix(Marker[].class.isAssignableFrom(ARRAY));
        mix(CONSTANT.getClass() == Leaf.class); mix(new Base().getClass() == Leaf.class); mix(traits(TYPES.getClass()));
        mix(Base.class.isInstance(CONSTANT)); mix(Object.class.isInstance(null)); mix(int.class.cast(null) == null);
    }

    static void constantReceiver(Object value) {
        mix(Object.class.isInstance(value)); mix(Base.class.isInstance(value)); mix(Leaf.class.isInstance(value));
        mix(INTERFACE.isInstance(value)); mix(int.class.isInstance(value)); mix(ARRAY.isInstance(value));
        mix(Object[].class.isInstance(value)); mix(Cloneable.class.isInstance(value));
        mix(Untouched.class.isInstance(value));
    }

    /** Each query that can throw. */
    static boolean query(int which, Class<?> type, Class<?> other, Object value) {
        return switch (which) {
            case 0 -> traits(type) == 0;
            case 1 -> traits(new ClassQueries(type).field) == 1;
            case 2 -> type.isInstance(value);
            case 3 -> type.isAssignableFrom(other);
            case 4 -> type.isAssignableFrom(type);
            case 5 -> Object.class.isAssignableFrom(type);
            case 6 -> Marker.class.isAssignableFrom(type);
            case 7 -> int.class.isAssignableFrom(type);
            case 8 -> type.isAssignableFrom(Leaf[].class);
            case 9 -> type.cast(value) == value;
            case 10 -> Base.class.cast(value) instanceof Leaf;
            case 11 -> value.getClass() == type;
            case 12 -> value.getClass() == Base.class;
            case 13 -> value.getClass().isPrimitive();
            case 14 -> value.getClass().isArray();
            default -> ((Object[]) value).getClass() == Object[].class;
        };
    }

    static void attempt(int which, Class<?> type, Class<?> other, Object value) {
        try {
            mix(query(which, type, other, value));
        } catch (NullPointerException | ClassCastException e) {
            mix(kind(e));
        }
    }

    static void alwaysFailing(int which) {
        try {
            switch (which) {
                case 0 -> NONE.isPrimitive();
                case 1 -> NONE.isInstance(null);
                case 2 -> Object.class.isAssignableFrom(NONE);
                case 3 -> int.class.cast(1);
                default -> ARRAY.cast(CONSTANT);
            }
        } catch (NullPointerException | ClassCastException e) {
            mix(kind(e));
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < HOT; i++) constantTraits();
        report("constants");
        for (int i = 0; i < 2 * HOT; i++) constantReceiver(VALUES[i < HOT ? 0 : i % VALUES.length]);
        report("constant receivers");
        for (int i = 0; i < 2 * HOT; i++) {
            if (i >= HOT) mutable = TYPES[i % (TYPES.length - 1)];
            mix(traits(mutable));
        }
        report("mutable static");
        for (int i = 0; i < HOT; i++) attempt(i % 16, Object.class, Leaf.class, i % 16 == 15 ? VALUES : CONSTANT);
        for (int which = 0; which < 16; which++) {
            for (Class<?> type : TYPES) {
                for (int i = 0; i < TYPES.length; i++) attempt(which, type, TYPES[i], VALUES[i % VALUES.length]);
            }
            report("query ".concat(String.valueOf(which)));
        }
        for (int i = 0; i < HOT; i++) alwaysFailing(i % 5);
        report("failing constants");
    }
}
