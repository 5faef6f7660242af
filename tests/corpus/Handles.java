import static java.lang.invoke.MethodType.methodType;
import static support.Check.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.WrongMethodTypeException;

/** Method handles of each kind, some combinators, and a call site that changes under hot code. */
public class Handles {
    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 1));
    static final MethodHandle INVOKER = SITE.dynamicInvoker();
    static int shared;
    long own;

    Handles(long own) { this.own = own; }

    static double blend(int a, long b, double c) { return a + b * c; }
    static int divide(int a, int b) { return a / b; }
    long read() { return own; }
    private long secret() { return -own; }

    static class Doubler extends Handles {
        Doubler() { super(21); }
        @Override long read() { return own * 2; }
    }

    static int throughSite() throws Throwable {
        return (int) INVOKER.invokeExact();
    }

    public static void main(String[] args) throws Throwable {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        Class<?> self = Handles.class;
        MethodHandle blend =
                lookup.findStatic(self, "blend", methodType(double.class, int.class, long.class, double.class));
        MethodHandle create = lookup.findConstructor(self, methodType(void.class, long.class));
        MethodHandle read = lookup.findVirtual(self, "read", methodType(long.class));
        MethodHandle secret = lookup.findSpecial(self, "secret", methodType(long.class), self);
        MethodHandle length = lookup.findVirtual(CharSequence.class, "length", methodType(int.class));
        MethodHandle getOwn = lookup.findGetter(self, "own", long.class);
        MethodHandle setShared = lookup.findStaticSetter(self, "shared", int.class);
        for (int i = 0; i < HOT; i++) {
            Handles object = i < HOT - 100 ? (Handles) create.invokeExact((long) i) : new Doubler();
            mix((double) blend.invokeExact(i, 1L << 33, 0.5));
            mix((long) read.invokeExact(object) + 3 * (long) secret.invokeExact(object)
                    + (long) getOwn.invokeExact(object));
            mix((int) length.invokeExact((CharSequence) "text"));
            setShared.invokeExact(i);
            mix(shared);
        }
        report("direct");

        MethodHandle divide = lookup.findStatic(self, "divide", methodType(int.class, int.class, int.class));
        MethodHandle fallback =
                MethodHandles.dropArguments(MethodHandles.constant(int.class, -1), 0, ArithmeticException.class);
        MethodHandle safe = MethodHandles.insertArguments(
                MethodHandles.catchException(divide, ArithmeticException.class, fallback), 0, 1000);
        for (int i = HOT; i >= 0; i--) mix((int) safe.invokeExact(i));
        report("combined");
        show(divide, (Object) divide.invoke((Object) 9, (short) 2));

        for (int i = 0; i < HOT; i++) throughSite();
        SITE.setTarget(MethodHandles.constant(int.class, 2));
        show("retargeted", throughSite());

        try {
            divide.invokeExact(1, 2L);
        } catch (WrongMethodTypeException e) {
            show(e);
        }
        try {
            lookup.findStatic(self, "absent", methodType(void.class));
        } catch (NoSuchMethodException e) {
            show(kind(e));
        }
    }
}
