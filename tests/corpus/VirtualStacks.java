// jdk: 21
// flags: -Xmx256m -Djdk.virtualThreadScheduler.parallelism=3
// variants: -Xdeoptstress=50
// gcstress: 5000
import static support.Check.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** The frames of virtual threads keep their values across yields, collections and deoptimisations, on any carrier. */
public class VirtualStacks {
    record Pair(Object left, long right) {}

    static class Shape {
        int sides() {
            return 3;
        }
    }

    static class Square extends Shape {
        int sides() {
            return 4;
        }
    }

    static Shape shape = new Shape();

    public static void main(String[] args) throws Exception {
        inMany("values", () -> values(300));
        inMany("recursion", () -> descend(400, "top"));
        inMany("arguments", VirtualStacks::arguments);
        inMany("loops", VirtualStacks::loops);
        inMany("exceptions", VirtualStacks::exceptions);
        inMany("handles", VirtualStacks::handles);
        inMany("identity", VirtualStacks::identity);
        invalidatedWhileParked();
        inMany("overflow", 1, VirtualStacks::overflow);
    }

    static void inMany(String label, Callable<Long> task) throws Exception {
        inMany(label, 6, task);
    }

    static void inMany(String label, int count, Callable<Long> task) throws Exception {
        List<Future<Long>> results = new ArrayList<>();
        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < count; i++) results.add(executor.submit(task));
            System.gc();
        }
        for (Future<Long> result : results) mix(result.get());
        report(label);
    }

    /** More values live across the yield than there are registers that a callee saves. */
    static long values(int turns) {
        long digest = 0;
        for (int i = 0; i < turns; i++) digest = combine(digest, manyValues(i, digest, i * 0.5));
        return digest;
    }

    static long manyValues(int a, long b, double c) {
        long d = b * 3, e = b ^ a, f = d + e, g = f * 7, h = g - a, i = h >>> 3;
        double j = c * c, k = j + a;
        Pair kept = new Pair("text" + a, i);
        int[] numbers = {a, a + 1};
        Thread.yield();
        long sum = a + b + d + e + f + g + h + i + (long) (c + j + k);
        return sum + kept.left().hashCode() + kept.right() + numbers[1];
    }

    static long descend(int depth, Object above) {
        Pair here = new Pair(above, depth);
        if (depth % 16 == 0) Thread.yield();
        long below = depth == 0 ? 0 : descend(depth - 1, here);
        if (depth % 24 == 0) Thread.yield();
        return combine(below, here.left() == above ? here.right() : -1);
    }

    static long arguments() {
        long digest = 0;
        for (int i = 0; i < 300; i++) {
            digest = wide(digest, "a" + i, i, 2.5, i + 1L, "b", 3f, 4, 5, 6, "c" + i, 7, 8, digest >>> 7, new int[i]);
        }
        return digest;
    }

    static long wide(long a, Object b, int c, double d, long e, Object f, float g, int h, int i, int j, Object k, int l,
            int m, long n, int[] o) {
        Thread.yield();
        return combine(a, b.hashCode() + c + (long) d + e + f.hashCode() + (int) g + h + i + j + k.hashCode() + l + m + n + o.length);
    }

    /** The loop is entered in the interpreter, and later takes a path that it has not been compiled for. */
    static long loops() {
        long digest = 0;
        double[] samples = new double[64];
        for (int i = 0; i < 200_000; i++) {
            samples[i % 64] += i;
            if (i % 1000 == 0) {
                for (int j = 0; j < samples.length; j++) samples[j] *= 0.5;
                Thread.yield();
            }
            if (i == 150_001) digest = combine(digest, values(3));
            digest += i;
        }
        return combine(digest, (long) samples[5]);
    }

    static long exceptions() {
        long digest = 0;
        for (int i = 0; i < 400; i++) {
            try {
                digest += failLate(i, 3);
            } catch (IllegalStateException e) {
                Thread.yield();
                digest = combine(digest, e.getMessage().hashCode());
            }
        }
        return digest;
    }

    static int failLate(int number, int depth) {
        try {
            if (depth > 0) return failLate(number, depth - 1) + 1;
            Thread.yield();
            if (number > 250 && number % 3 == 0) throw new IllegalStateException("late " + number);
            return number;
        } finally {
            if (depth == 2) Thread.yield();
        }
    }

    static long handles() throws Exception {
        MethodType type = MethodType.methodType(long.class, int.class, long.class, double.class);
        MethodHandle handle = MethodHandles.lookup().findStatic(VirtualStacks.class, "manyValues", type);
        var method = VirtualStacks.class.getDeclaredMethod("descend", int.class, Object.class);
        long digest = 0;
        for (int i = 0; i < 200; i++) {
            try {
                digest = (long) handle.invokeExact(i, digest, 1.5) + (Long) method.invoke(null, 2, "reflected");
            } catch (Throwable e) {
                throw new AssertionError(e);
            }
        }
        return digest;
    }

    static final ThreadLocal<Thread> SELF = new ThreadLocal<>();

    static long identity() {
        Thread self = Thread.currentThread();
        SELF.set(self);
        long same = 0;
        for (int i = 0; i < HOT; i++) {
            Thread.yield();
            if (Thread.currentThread() == self && SELF.get() == self) same++;
        }
        return same;
    }

    static int sidesAround(CountDownLatch parked, CountDownLatch gate) throws InterruptedException {
        Pair before = new Pair(shape, shape.sides());
        parked.countDown();
        gate.await();
        return (int) before.right() * 10 + shape.sides();
    }

    /** The code that is parked has assumed that no class overrides `sides`. */
    static void invalidatedWhileParked() throws Exception {
        CountDownLatch open = new CountDownLatch(0), parked = new CountDownLatch(20), gate = new CountDownLatch(1);
        for (int i = 0; i < HOT; i++) sidesAround(open, open);
        List<Future<Integer>> results = new ArrayList<>();
        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < 20; i++) results.add(executor.submit(() -> sidesAround(parked, gate)));
            parked.await();
            churn();
            shape = (Shape) Class.forName("VirtualStacks$Square").getDeclaredConstructor().newInstance();
            System.gc();
            gate.countDown();
        }
        for (Future<Integer> result : results) mix(result.get());
        report("invalidated");
    }

    /** It yields as close to the end of its stack as it can. */
    static long overflow() {
        Thread.yield();
        try {
            return bottomless(0);
        } catch (StackOverflowError e) {
            Thread.yield();
            return -1;
        }
    }

    static int unwound;

    static long bottomless(int depth) {
        try {
            return bottomless(depth + 1) + 1;
        } catch (StackOverflowError e) {
            if (++unwound < 300 || unwound > 310) throw e;
            Thread.yield();
            throw e;
        }
    }
}
