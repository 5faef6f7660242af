import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** JNI functions with arguments that are unusual, wrong or very many. */
public class Edges {
    interface Greeter {
        default String greet() { return "default"; }

        private String secret() { return "private"; }

        String absent();
    }

    static class Parent {
        int hidden = 1;
        boolean flag;

        Parent() { hidden = 2; }

        public String toString() { return "parent"; }

        static String join(int number) { return "static " + number; }
    }

    static class Child extends Parent implements Greeter {
        static int hidden = 3;

        public String absent() { return "present"; }

        public String toString() { return "child"; }
    }

    static class Lazy {
        static { System.out.println("Lazy is initialised"); }
    }

    static native Class<?> find(String name);

    static native Class<?> define(String name, ClassLoader loader, byte[] bytes);

    static native Class<?> superclass(Class<?> type);

    static native boolean isAssignable(Class<?> from, Class<?> to);

    static native Object module(Object type);

    static native Object allocate(Class<?> type);

    static native Object method(Class<?> type, String name, String descriptor, boolean isStatic);

    static native Object field(Class<?> type, String name, String descriptor, boolean isStatic);

    static native Object call(Object receiver, java.lang.reflect.Executable method, boolean isVirtual);

    static native void register(String name, String descriptor);

    static native void setFlag(Parent holder, int value);

    static native Object newArray(Class<?> component, int length);

    static native void store(Object[] array, int index, Object value);

    static native boolean copiesElements(int[] array);

    static native String fromBytes(byte[] terminated);

    static native String region(String text, int start, int length);

    static native int[] referenceTypes(Object object);

    static native int[] invocation();

    static native String[] keepLocals(int count);

    static native long sumByRegions(String text);

    static native void giveUp();

    interface Attempt {
        Object run() throws Exception;
    }

    static void show(Attempt attempt) {
        try {
            Object result = attempt.run();
            System.out.println(result instanceof int[] numbers ? Arrays.toString(numbers) : result);
        } catch (Throwable e) {
            System.out.println(e);
        }
    }

    static void classes() throws Exception {
        for (String name : new String[] {"Ljava/util/List;", "[LEdges$Lazy;", "[[I", "java.util.List", "I", "[V", ""}) {
            show(() -> find(name));
        }
        show(() -> newArray(Lazy[].class, 0).getClass());
        String file = Files.readString(Path.of("Edges$Lazy.class"), ISO_8859_1);
        for (String name : new String[] {"other/Lazy", "java/x/Own"}) {
            show(() -> define(null, Edges.class.getClassLoader(), file.replace("Edges$Lazy", name).getBytes(ISO_8859_1)));
        }
        for (Class<?> type : new Class<?>[] {int.class, int[].class, Greeter.class, Object.class, Number.class}) {
            show(() -> superclass(type) + " " + isAssignable(type, Object.class) + " " + isAssignable(type, type));
        }
        show(() -> allocate(Number.class));
        show(() -> allocate(int[].class));
        show(() -> module(int[].class));
        show(() -> module(null));
        show(() -> module("text"));
    }

    static void members() throws Exception {
        show(() -> method(Parent.class, null, "()V", false));
        show(() -> method(Child.class, "greet", "()Ljava/lang/String;", false));
        show(() -> method(int[].class, "hashCode", "()I", false));
        show(() -> method(Child.class, "toString", "()I", false));
        show(() -> method(Child.class, "toString", "()Ljava/lang/String;", true));
        show(() -> method(Child.class, "unheard".concat("Of"), "()V", false));
        for (boolean isStatic : new boolean[] {false, true}) {
            show(() -> field(Child.class, "hidden", "I", isStatic));
            show(() -> field(Child.class, "hidden", "J", isStatic));
        }
        for (boolean isVirtual : new boolean[] {false, true}) {
            for (String name : new String[] {"greet", "secret", "absent"}) {
                show(() -> call(new Child(), Greeter.class.getDeclaredMethod(name), isVirtual));
            }
            show(() -> call(new Child(), Parent.class.getMethod("toString"), isVirtual));
            show(() -> call(null, Parent.class.getMethod("toString"), isVirtual));
            show(() -> call(Parent.class, Parent.class.getDeclaredMethod("join", int.class), isVirtual));
        }
        Parent blank = (Parent) allocate(Parent.class);
        show(() -> blank.hidden + " " + call(blank, Parent.class.getDeclaredConstructor(), true) + " " + blank.hidden);
        for (int value : new int[] {1, 2, 255}) {
            setFlag(blank, value);
            show(() -> blank.flag);
        }
        for (String name : new String[] {"members", "find", "unheard".concat("Of")}) {
            show(() -> { register(name, "()V"); return null; });
        }
    }

    static void arraysAndStrings() {
        show(() -> newArray(String.class, -1));
        show(() -> { store(new int[2][][], 1, "text"); return null; });
        show(() -> { store(new String[2], 2, "text"); return null; });
        show(() -> copiesElements(new int[0]) + " " + copiesElements(new int[1]));
        show(() -> fromBytes(new byte[] {'c', (byte) 0xe9, ' ', (byte) 0xc0, (byte) 0x80, '!', 0}).chars().toArray());
        for (String text : new String[] {"abc\u00e9\0f", "ab\u20ac\ud83d\ude00f"}) {
            for (int[] part : new int[][] {{2, 2}, {6, 0}, {5, 2}, {-1, 1}, {1, -1}, {1, Integer.MAX_VALUE}}) {
                show(() -> region(text, part[0], part[1]).chars().toArray());
            }
        }
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("edges");
        switch (args[0]) {
            case "functions" -> {
                classes();
                members();
                arraysAndStrings();
                show(() -> referenceTypes("text"));
                show(Edges::invocation);
            }
            case "sizes" -> {
                for (int count : new int[] {1_100_000, 10, 20_000}) show(() -> Arrays.hashCode(keepLocals(count)));
                // If each region cost as much as the whole string, this would take hours.
                show(() -> sumByRegions("\u20acuro".repeat(1 << 20)));
            }
            default -> giveUp();
        }
    }
}
