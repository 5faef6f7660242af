import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static support.Check.*;

import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import support.RawClass;
import support.Reloader;

/** Rules that only unusual loaders meet: racing resolution, sealing across packages, and harmless constraints. */
public class LoaderEdges {
    public static class Wanted {}

    public static class Asker implements Supplier<Object> {
        @Override
        public Object get() {
            try {
                return Wanted.class.getName();
            } catch (LinkageError e) {
                return kind(e);
            }
        }
    }

    /** Holds up the first request for {@code Wanted}, and gives the second the opposite answer. */
    static class Fickle extends ClassLoader {
        static {
            registerAsParallelCapable();
        }

        final Semaphore entered = new Semaphore(0), released = new Semaphore(0);
        final boolean slowSucceeds;
        boolean wasAsked;

        Fickle(boolean slowSucceeds) {
            this.slowSucceeds = slowSucceeds;
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.startsWith("LoaderEdges$")) return super.loadClass(name, resolve);
            if (name.endsWith("Wanted")) {
                boolean isSlow = !wasAsked;
                wasAsked = true;
                if (isSlow) {
                    entered.release();
                    released.acquireUninterruptibly();
                }
                if (isSlow != slowSucceeds) throw new ClassNotFoundException(name);
            }
            byte[] bytes = Reloader.bytesOf(name);
            return defineClass(name, bytes, 0, bytes.length);
        }
    }

    static void race(boolean slowSucceeds) throws Exception {
        Fickle loader = new Fickle(slowSucceeds);
        Supplier<?> asker = (Supplier<?>) loader.loadClass("LoaderEdges$Asker").getConstructor().newInstance();
        Thread slow = new Thread() {
            @Override
            public void run() {
                show("slow", asker.get());
            }
        };
        slow.start();
        loader.entered.acquire();
        show("fast", asker.get());
        loader.released.release();
        slow.join();
        show("later", asker.get());
    }

    public static sealed class Parent permits Hidden, Shown {}
    static final class Hidden extends Parent {}
    public static final class Shown extends Parent {}

    public static class Token {}
    public interface Outer { default Token make() { return null; } }
    public interface Inner { default Token MAKE() { return null; } }
    public static class Torn implements Outer, Inner {}

    /** Defines a copy of a class, in whose file each text at an even place has become the next. */
    static Class<?> define(Reloader loader, String name, String... changes) throws Exception {
        String text = new String(Reloader.bytesOf("LoaderEdges$".concat(name)), ISO_8859_1);
        for (int i = 0; i < changes.length; i += 2) text = text.replace(changes[i], changes[i + 1]);
        return loader.define(null, text.getBytes(ISO_8859_1));
    }

    static void sealAcrossPackages() throws Exception {
        String[] move = {"Edges$Hidden", "Edges/Hidden", "Edges$Shown", "Edges/Shown"};
        Reloader loader = new Reloader("none");
        define(loader, "Parent", move);
        for (String child : new String[] {"Shown", "Hidden"}) {
            try {
                show(define(loader, child, move).getName());
            } catch (IncompatibleClassChangeError e) {
                show(withoutHashes(e.getMessage()));
            }
        }
    }

    /** The loaders disagree on {@code Token}, but no {@code make} can run to pass one. */
    static void conflictImposesNothing() throws Exception {
        new Token();
        Reloader loader = new Reloader("none");
        define(loader, "Token");
        define(loader, "Inner", "MAKE", "make");
        show(kind(define(loader, "Torn").getConstructor().newInstance()));
    }

    /** Reflection's own accessors skip every check, so no other class may pass for one. */
    static void imitateAccessor() {
        try {
            new Reloader("none").define(null, new RawClass().empty(0x21, "Imitation", "jdk/internal/reflect/MethodAccessorImpl"));
        } catch (IllegalAccessError e) {
            show(kind(e));
        }
    }

    public static void main(String[] args) throws Exception {
        race(true);
        race(false);
        sealAcrossPackages();
        conflictImposesNothing();
        imitateAccessor();
    }
}
