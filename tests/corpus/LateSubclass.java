import static support.Check.*;

/** A subclass appears while compiled code that assumed there was none is running. Each part has its own hierarchy. */
public class LateSubclass {
    public static class A { int value() { return 1; } }
    public static class LateA extends A { @Override int value() { return 1000; } }

    public static class B { int value() { return 1; } }
    public static class LateB extends B { @Override int value() { return 1000; } }

    public interface C { int value(); }
    public static class OnlyC implements C { @Override public int value() { return 1; } }
    public static class LateC implements C { @Override public int value() { return 1000; } }

    public static class Leaf {}
    public static class LateLeaf extends Leaf {}

    public static class D { int value() { return 1; } }
    public static class LateD extends D { @Override int value() { return 0; } }

    static B b = new B();
    static volatile D d = new D();
    static volatile int turns;

    /** By name, so that not even a verifier loads the class early. */
    static Object create(String name) {
        try {
            return Class.forName("LateSubclass$".concat(name)).getConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static long inTheLoop() {
        A a = new A();
        long sum = 0;
        for (int i = 0; i < 20 * HOT; i++) {
            if (i == 19 * HOT) a = (A) create("LateA");
            sum += a.value();
        }
        return sum;
    }

    static void $noinline$replace(boolean now) {
        if (now) b = (B) create("LateB");
    }

    /** Several frames of this method are waiting for a call to return when the class arrives. */
    static double underCallers(int depth, boolean now) {
        double before = b.value() + 0.5;
        $noinline$replace(now && depth == 0);
        return (depth == 0 ? 0 : underCallers(depth - 1, now)) + before + b.value();
    }

    static int call(C c) {
        return c.value();
    }

    static int test(Object object, Leaf[] array) {
        array[0] = new Leaf();
        return (object instanceof Leaf ? 1 : 0) + (((Leaf) object).getClass() == Leaf.class ? 10 : 0);
    }

    public static void main(String[] args) throws Exception {
        show("in the loop", inTheLoop());

        for (int i = 0; i < HOT; i++) underCallers(3, false);
        show("under callers", underCallers(3, true), underCallers(3, false));

        C only = new OnlyC();
        for (int i = 0; i < HOT; i++) call(only);
        show("second implementor", call((C) create("LateC")), call(only));

        Leaf[] leaves = new Leaf[1];
        for (int i = 0; i < HOT; i++) test(new Leaf(), leaves);
        Object late = create("LateLeaf");
        show("leaf", test(late, leaves));
        try {
            test(late, (Leaf[]) java.lang.reflect.Array.newInstance(late.getClass(), 1));
        } catch (ArrayStoreException e) {
            show(e);
        }

        Thread spinner = new Thread() {
            @Override public void run() {
                while (d.value() != 0) turns++;
            }
        };
        spinner.start();
        while (turns < 50 * HOT) Thread.yield();
        d = (D) create("LateD");
        spinner.join();
        show("another thread saw the override");
    }
}
