// flags: -Xmx32m

import static support.Check.*;

import java.lang.ref.Cleaner;
import java.lang.ref.WeakReference;
import java.util.concurrent.Semaphore;

/** Finalizers and cleaners run, interned strings can die, and a full heap's error tells where it was thrown. */
public class Finalization {
    static final Semaphore DONE = new Semaphore(0);
    static volatile Object revived;

    static class Mortal implements Cloneable {
        @Override
        @SuppressWarnings("deprecation")
        protected void finalize() {
            revived = this;
            DONE.release();
        }
    }

    static class Heir extends Mortal {
        Object copy() throws CloneNotSupportedException {
            return clone();
        }
    }

    /** Its constructor fails before {@code Object}'s can run. */
    static class Guarded {
        Guarded(int divisor) {
            this(1L / divisor);
        }

        private Guarded(long unused) {}
    }

    static class Intruder extends Guarded {
        Intruder(int divisor) {
            super(divisor);
        }

        @Override
        @SuppressWarnings("deprecation")
        protected void finalize() {
            DONE.release();
        }
    }

    static class Release implements Runnable {
        @Override
        public void run() {
            DONE.release();
        }
    }

    static void await(int count) {
        while (!DONE.tryAcquire(count)) {
            System.gc();
            Thread.yield();
        }
    }

    static Object exhaust() {
        Object[] chain = null;
        while (true) chain = new Object[] {chain, new long[50_000]};
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < HOT; i++) new Heir();
        new Heir().copy();
        for (int i = 0; i < 2 * HOT; i++) {
            try {
                new Intruder(i % 2 / (i % 3));
            } catch (ArithmeticException e) {
                mix(e.getStackTrace().length);
            }
        }
        report("never constructed");
        await(HOT + 2 + HOT / 3);
        WeakReference<Object> once = new WeakReference<>(revived);
        show("revived", kind(revived));
        revived = null;
        while (!once.refersTo(null)) System.gc();
        System.runFinalization();
        show("finalized again", DONE.availablePermits());

        Cleaner cleaner = Cleaner.create();
        for (int i = 0; i < 100; i++) cleaner.register(new Object(), new Release());
        await(100);
        show("cleaned");

        String kept = new String(new char[] {'k', 'e', 'p', 't', '!'}).intern();
        String filler = "x".repeat(4000);
        for (int i = 0; i < 20_000; i++) filler.concat(Integer.toString(i)).intern();
        show("interned more than the heap holds", kept == "kept!");

        try {
            exhaust();
        } catch (OutOfMemoryError e) {
            show(e, e.getStackTrace()[0], e.getStackTrace()[1], e.getCause());
        }
    }
}
