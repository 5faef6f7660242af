// modes: int default eager gcstress-eager unloadstress
// gcstress: 20000
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodHandles.Lookup.ClassOption;
import java.lang.invoke.MethodType;
import java.lang.management.ManagementFactory;
import java.lang.module.Configuration;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import support.Reloader;

/** What keeps a class loaded, and that it goes once nothing does. */
public class Unloading {
    static final String GUEST = "Unloading$Guest";

    public static Object held;
    static Reference<Object> watched;

    public static class Guest implements IntSupplier {
        static int calls;

        public int getAsInt() {
            return ++calls;
        }

        public static Object failure() {
            return new IllegalStateException();
        }

        public static Object frame() {
            return StackWalker.getInstance().walk(frames -> frames.findFirst().get());
        }

        public static Object lambda() {
            return (Supplier<String>) () -> "made " + calls;
        }

        public static Object literal() {
            return "only the guest spells this";
        }

        public static void run(Runnable body) {
            body.run();
        }
    }

    public static class GuestWithFinalizer {
        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() {
            held = this;
        }

        @Override
        public String toString() {
            return "risen";
        }
    }

    public static class GuestThatFails {
        static int value = Integer.parseInt("none");
    }

    public interface GuestService {
        int serve();
    }

    public static class Heir extends Guest {}

    public static class Hidden implements IntSupplier {
        public int getAsInt() {
            return 7;
        }

        public static Lookup lookup() {
            return MethodHandles.lookup();
        }
    }

    interface Step {
        Object apply(Class<?> guest) throws Throwable;
    }

    public static void main(String[] args) throws Throwable {
        holds("nothing", guest -> null, guest -> "");
        holds("the class", guest -> guest, guest -> ((Class<?>) held).getName());
        holds("an instance", guest -> guest.getConstructor().newInstance(), guest -> ((IntSupplier) held).getAsInt());
        holds("an empty array", guest -> Array.newInstance(guest, 0, 0), guest -> held.getClass().getName());
        holds("a method", guest -> guest.getMethod("literal"), guest -> ((Method) held).invoke(null));
        holds("a handle", Unloading::handle, guest -> ((MethodHandle) held).invoke());
        holds("a trace", guest -> call(guest, "failure"), guest -> ((Throwable) held).getStackTrace()[0]);
        holds("a walker's frame", guest -> call(guest, "frame"), guest -> held);
        holds("a lambda", guest -> call(guest, "lambda"), guest -> ((Supplier<?>) held).get());
        holds("its module", Class::getModule, guest -> ((Module) held).isNamed());
        holds("a proxy", Unloading::proxy, guest -> held.toString());
        holds("a subclass", guest -> child(guest).loadClass("Unloading$Heir"), guest -> ((Class<?>) held).getSuperclass());
        holds("a loader that has asked for it", Unloading::initiator, guest -> Class.forName(GUEST, true, (ClassLoader) held));
        holds("a literal", guest -> call(guest, "literal"), guest -> held == ((String) held).intern());
        holds("a failed initialiser", Unloading::failToInitialise, guest -> "");
        frameOfAnotherThread();
        finalizer();
        literal();
        hiddenClasses();
        namedModule();
        System.out.println("counted: " + (ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount() >= 20));
    }

    /** The JDK's own cleaners, and a compilation in progress, may need a few rounds to let go. */
    static boolean isGone(Reference<?> reference, int rounds) throws InterruptedException {
        for (int round = 0; round < rounds && !reference.refersTo(null); round++) {
            System.gc();
            Thread.sleep(round);
        }
        return reference.refersTo(null);
    }

    static void holds(String what, Step make, Step use) throws Throwable {
        hold(make);
        System.out.print(what + ": kept " + !isGone(watched, held == null || held instanceof String ? 100 : 2));
        System.out.print(", gives " + use.apply(null));
        held = null;
        System.out.println(", then gone " + isGone(watched, 100));
    }

    static void hold(Step make) throws Throwable {
        ClassLoader loader = new Reloader(GUEST);
        watched = new WeakReference<>(loader);
        held = make.apply(loader.loadClass(GUEST));
    }

    static Object call(Class<?> guest, String name) throws Exception {
        return guest.getMethod(name).invoke(null);
    }

    static Object handle(Class<?> guest) throws Exception {
        return MethodHandles.publicLookup().findStatic(guest, "literal", MethodType.methodType(Object.class));
    }

    static Object proxy(Class<?> guest) throws Exception {
        Class<?>[] services = {guest.getClassLoader().loadClass(GUEST + "Service")};
        return Proxy.newProxyInstance(guest.getClassLoader(), services, (proxy, method, arguments) -> method.getName());
    }

    static Object failToInitialise(Class<?> guest) throws Exception {
        for (int attempt = 0; attempt < 2; attempt++) {
            try {
                Class.forName(GUEST + "ThatFails", true, guest.getClassLoader());
            } catch (LinkageError expected) {
                System.out.println(expected.getClass());
            }
        }
        return null;
    }

    /** A loader that finds the guest, and has no field that leads to it. */
    static ClassLoader child(Class<?> guest) {
        Reference<Class<?>> weak = new WeakReference<>(guest);
        return new Reloader("Unloading$Heir") {
            @Override
            protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                return name.equals(GUEST) ? weak.get() : super.loadClass(name, resolve);
            }
        };
    }

    static Object initiator(Class<?> guest) throws Exception {
        ClassLoader child = child(guest);
        Class.forName(GUEST, false, child);
        Reference.reachabilityFence(guest);
        return child;
    }

    static void frameOfAnotherThread() throws Throwable {
        CountDownLatch inside = new CountDownLatch(1), leave = new CountDownLatch(1);
        hold(guest -> guest.getMethod("run", Runnable.class));
        Thread thread = new Thread(() -> {
            try {
                Method run = (Method) held;
                held = null;
                run.invoke(null, (Runnable) () -> {
                    inside.countDown();
                    while (leave.getCount() > 0) {
                        java.util.concurrent.locks.LockSupport.parkNanos(1_000_000);
                    }
                });
            } catch (ReflectiveOperationException e) {
                throw new AssertionError(e);
            }
        });
        thread.start();
        inside.await();
        System.out.print("a frame: kept " + !isGone(watched, 2));
        leave.countDown();
        thread.join();
        System.out.println(", then gone " + isGone(watched, 100));
    }

    static void finalizer() throws Throwable {
        hold(guest -> ((Reloader) guest.getClassLoader()).create(GUEST + "WithFinalizer"));
        held = null;
        while (heldNow() == null) {
            System.gc();
            Thread.sleep(1);
        }
        System.gc();
        System.out.println("a finalizer: " + held + " " + held.getClass().getName());
        held = null;
    }

    static synchronized Object heldNow() {
        return held;
    }

    static void literal() throws Throwable {
        hold(guest -> new WeakReference<>(call(guest, "literal")));
        System.out.println("its literal goes with it: " + isGone((Reference<?>) held, 100));

        hold(guest -> guest);
        int identity = System.identityHashCode(call((Class<?>) held, "literal"));
        isGone(watched, 2);
        System.out.println("but not before: " + (identity == System.identityHashCode(call((Class<?>) held, "literal"))));
        held = null;
    }

    static Class<?> hide(Lookup host, ClassOption... options) throws Exception {
        return host.defineHiddenClass(Reloader.bytesOf("Unloading$Hidden"), true, options).lookupClass();
    }

    static void watchHidden(Step keep, ClassOption... options) throws Throwable {
        Class<?> hidden = hide(MethodHandles.lookup(), options);
        watched = new WeakReference<>(hidden);
        held = keep.apply(hidden);
    }

    static void hiddenClasses() throws Throwable {
        watchHidden(hidden -> null);
        System.out.println("a hidden class: gone " + isGone(watched, 100));
        watchHidden(hidden -> null, ClassOption.STRONG);
        System.out.println("a strong one: gone " + isGone(watched, 2));

        watchHidden(hidden -> hidden.getConstructor().newInstance());
        System.out.print("its instance: kept " + !isGone(watched, 2) + ", gives " + ((IntSupplier) held).getAsInt());
        held = null;
        System.out.println(", then gone " + isGone(watched, 100));

        watchHidden(hidden -> hide((Lookup) call(hidden, "lookup"), ClassOption.NESTMATE));
        System.out.print("its nestmate: kept " + !isGone(watched, 2) + ", gives " + ((Class<?>) held).getNestHost().isHidden());
        held = null;
        System.out.println(", then gone " + isGone(watched, 100));
    }

    static void defineLayer() {
        ModuleReference reference = new ModuleReference(ModuleDescriptor.newModule("guest").exports("g").build(), null) {
            @Override
            public ModuleReader open() {
                throw new UnsupportedOperationException();
            }
        };
        ModuleFinder finder = new ModuleFinder() {
            public Optional<ModuleReference> find(String name) {
                return Optional.of(reference).filter(unused -> name.equals("guest"));
            }

            public Set<ModuleReference> findAll() {
                return Set.of(reference);
            }
        };
        Configuration modules = ModuleLayer.boot().configuration().resolve(finder, ModuleFinder.of(), Set.of("guest"));
        ClassLoader loader = new Reloader(GUEST);
        watched = new WeakReference<>(loader);
        held = ModuleLayer.defineModules(modules, List.of(ModuleLayer.boot()), name -> loader).layer();
    }

    static void namedModule() throws InterruptedException {
        defineLayer();
        System.out.print("a layer: kept " + !isGone(watched, 2) + ", gives " + ((ModuleLayer) held).modules());
        held = null;
        System.out.println(", then gone " + isGone(watched, 100));
    }
}
