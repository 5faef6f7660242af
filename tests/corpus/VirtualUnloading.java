// jdk: 21
// modes: int default eager unloadstress
// flags: -Xmx192m
// variants: -XX:HeapBaseMinAddress=4020m
import static support.Check.*;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.IntSupplier;
import support.Reloader;

/**
 * Parked frames are all that keeps their classes and their code, while full collections free the rest. In the variant the
 * heap outgrows the low 4 GiB meanwhile.
 */
public class VirtualUnloading {
    static final int THREADS = 8;

    public static final Semaphore PARKED = new Semaphore(0);
    public static final Semaphore RELEASED = new Semaphore(0);
    static Shape shape = new Shape();

    static class Shape {
        int sides() { return 3; }
    }

    static class Square extends Shape {
        int sides() { return 4; }
    }

    public static int sides() { return shape.sides(); }

    public static class Guest implements IntSupplier {
        static final int[] WEIGHTS = {2, 3, 5};

        public int getAsInt() {
            for (int i = 0; i < 10 * HOT; i++) work(new int[] {i}, 0);
            return work(new int[] {7}, 1);
        }

        /** It is compiled on the bet that there are no squares, and parks only when that has been done. */
        static int work(int[] value, int times) {
            PARKED.release(times);
            RELEASED.acquireUninterruptibly(times);
            return value[0] * WEIGHTS[value[0] % 3] + sides() + "literal of a guest".length();
        }
    }

    public static void main(String[] args) throws Exception {
        int[] results = new int[THREADS];
        List<Thread> threads = new ArrayList<>();
        List<WeakReference<ClassLoader>> loaders = new ArrayList<>();
        for (int i = 0; i < THREADS; i++) {
            int position = i;
            threads.add(Thread.startVirtualThread(() -> results[position] = guest(loaders).getAsInt()));
            PARKED.acquire();
        }
        for (Thread thread : threads) {
            while (thread.getState() != Thread.State.WAITING) Thread.onSpinWait();
        }

        System.gc();
        shape = new Square();
        List<int[]> ballast = new ArrayList<>();
        for (int i = 0; i < 1000; i++) ballast.add(new int[20_000]);
        System.gc();
        for (int i = 0; i < THREADS; i++) guest(new ArrayList<>());
        show("loaded", countAlive(loaders), ballast.size());

        RELEASED.release(THREADS);
        for (Thread thread : threads) thread.join();
        for (int result : results) show(result);
        for (int tries = 0; tries < 20 && countAlive(loaders) > 0; tries++) {
            Thread.sleep(10);
            System.gc();
        }
        show("loaded", countAlive(loaders));
    }

    static IntSupplier guest(List<WeakReference<ClassLoader>> loaders) {
        Reloader loader = new Reloader("VirtualUnloading$Guest");
        loaders.add(new WeakReference<>(loader));
        try {
            return (IntSupplier) loader.create("VirtualUnloading$Guest");
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static long countAlive(List<WeakReference<ClassLoader>> loaders) {
        return loaders.stream().filter(loader -> !loader.refersTo(null)).count();
    }
}
