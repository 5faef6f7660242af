// modes: int default eager gcstress-eager unloadstress
// gcstress: 20000
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import support.Reloader;

/** Code that stays has cached, profiled and inlined classes that go. Their successors take their addresses. */
public class UnloadingUnderCode {
    static final String GUEST = "UnloadingUnderCode$Guest";
    static final int ROUNDS = 12;
    static final int CALLS = 6000;

    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.identity(int.class));
    static final MethodHandle THROUGH_SITE = SITE.dynamicInvoker();
    static final List<Reference<ClassLoader>> LOADERS = new ArrayList<>();

    public interface Rare {
        int value();
    }

    public abstract static class Base {
        public abstract int step(int x);
    }

    public static class GuestAdder extends Base implements IntUnaryOperator, Rare {
        static final int[] TABLE = {3, 5, 7};

        public int applyAsInt(int x) {
            return x + TABLE[x & 1];
        }

        public int step(int x) {
            return x + "adder".length();
        }

        public int value() {
            return 1;
        }

        public static int direct(int x) {
            return x + 11;
        }
    }

    public static class GuestMixer extends Base implements IntUnaryOperator, Rare {
        static final Object LOCK = new Object();

        public int value() {
            return 2;
        }

        public int step(int x) {
            synchronized (LOCK) {
                return x * 3;
            }
        }

        public int applyAsInt(int x) {
            IntUnaryOperator twice = y -> y ^ ("<" + (y & 7) + ">").hashCode();
            return twice.applyAsInt(x);
        }

        public static int direct(int x) {
            return x ^ 0x55;
        }
    }

    static int use(Object guest, Object[] shelf, int x) throws Throwable {
        shelf[0] = guest;
        x = ((IntUnaryOperator) guest).applyAsInt(x);
        x = guest instanceof Base base ? base.step(x) : 0;
        return (int) THROUGH_SITE.invokeExact(x) + ((Rare) guest).value();
    }

    static int round(int number) throws Throwable {
        Reloader loader = new Reloader(GUEST);
        LOADERS.add(new WeakReference<>(loader));
        Object guest = loader.create(GUEST + (number % 3 == 0 ? "Mixer" : "Adder"));
        MethodType type = MethodType.methodType(int.class, int.class);
        SITE.setTarget(MethodHandles.publicLookup().findStatic(guest.getClass(), "direct", type));
        Object[] shelf = new Object[1];
        int x = number;
        for (int call = 0; call < CALLS; call++) {
            x = use(guest, shelf, x);
            if (call == CALLS / 2) {
                System.gc();
            }
        }
        SITE.setTarget(MethodHandles.identity(int.class));
        return x;
    }

    static long remaining() {
        return LOADERS.stream().filter(loader -> !loader.refersTo(null)).count();
    }

    public static void main(String[] args) throws Throwable {
        for (int number = 0; number < ROUNDS; number++) {
            System.out.println(round(number));
            System.gc();
        }
        for (int attempt = 0; attempt < 100 && remaining() > 0; attempt++) {
            Thread.sleep(attempt);
            System.gc();
        }
        System.out.println(remaining() + " loaders remain");
    }
}
