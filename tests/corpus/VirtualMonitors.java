// jdk: 21
// flags: -Djdk.virtualThreadScheduler.parallelism=2
// variants: -Xdeoptstress=50
// gcstress: 5000
import static support.Check.*;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** Virtual threads in monitors. JDK 21 keeps them on their carriers there, and later ones do not. */
public class VirtualMonitors {
    static final boolean UNMOUNTS = Runtime.version().feature() >= 24;
    static volatile boolean released, hasInterruptedItself;
    static long counter;

    interface Task {
        void run() throws Exception;
    }

    public static void main(String[] args) throws Exception {
        contention();
        producersAndConsumers();
        states();
        timeoutsAndInterrupts();
        if (UNMOUNTS) {
            manyOwners();
            manyWaiters();
        }
    }

    static Thread start(boolean isVirtual, Task task) {
        return (isVirtual ? Thread.ofVirtual() : Thread.ofPlatform()).start(() -> {
            try {
                task.run();
            } catch (Exception e) {
                show(e);
            }
        });
    }

    static void joinAll(List<Thread> threads) throws InterruptedException {
        for (Thread thread : threads) thread.join();
    }

    static void await(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) Thread.sleep(1);
    }

    static void contention() throws Exception {
        Object lock = new Object();
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 24; i++) {
            threads.add(start(i % 8 != 0, () -> {
                double half = 0;
                for (int turn = 0; turn < 300; turn++) half = add(lock, turn, half);
                if (half != 150) show("lost a value", half);
            }));
        }
        joinAll(threads);
        show("contention", counter);
    }

    static double add(Object lock, int turn, double half) {
        double next = half + 0.5;
        synchronized (lock) {
            long before = counter;
            synchronized (lock) {
                if (turn % 10 == 0) Thread.yield();
            }
            counter = before + (Thread.holdsLock(lock) ? 1 : 0);
        }
        return Thread.holdsLock(lock) ? -1 : next;
    }

    static class Pipe {
        final ArrayDeque<Integer> items = new ArrayDeque<>();
        long sum;

        synchronized void put(int item) throws InterruptedException {
            while (items.size() == 2) wait();
            items.add(item);
            notifyAll();
        }

        synchronized void take() throws InterruptedException {
            synchronized (this) {
                while (items.isEmpty()) wait(1);
            }
            sum += items.remove();
            notifyAll();
        }
    }

    static void producersAndConsumers() throws Exception {
        Pipe pipe = new Pipe();
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            threads.add(start(i > 0, () -> { for (int item = 0; item < 300; item++) pipe.put(item); }));
            threads.add(start(i > 0, () -> { for (int item = 0; item < 300; item++) pipe.take(); }));
        }
        joinAll(threads);
        show("piped", pipe.sum);
    }

    static void states() throws Exception {
        Object lock = new Object();
        Thread thread;
        synchronized (lock) {
            thread = start(true, () -> {
                synchronized (lock) {
                    lock.wait();
                    lock.wait(1_000_000);
                }
            });
            await(thread, Thread.State.BLOCKED);
        }
        for (Thread.State state : List.of(Thread.State.WAITING, Thread.State.TIMED_WAITING)) {
            await(thread, state);
            synchronized (lock) {
                lock.notify();
                await(thread, Thread.State.BLOCKED);
                show(state, "and then", thread.getState(), thread.getStackTrace()[0].getMethodName());
            }
        }
        thread.join();
    }

    static void timeoutsAndInterrupts() throws Exception {
        Object lock = new Object();
        Thread thread = start(true, () -> {
            synchronized (lock) {
                lock.wait(2);
                Thread.currentThread().interrupt();
                for (int i = 0; i < 2; i++) {
                    try {
                        lock.wait();
                    } catch (InterruptedException e) {
                        show(e.getStackTrace()[0].getMethodName(), Thread.interrupted(), Thread.holdsLock(lock));
                        hasInterruptedItself = true;
                    }
                }
            }
            lock.notify();
        });
        while (!hasInterruptedItself) Thread.sleep(1);
        await(thread, Thread.State.WAITING);
        thread.interrupt();
        thread.join();
    }

    /** Each parks with a lock of its own, which others then hash and contend for. */
    static void manyOwners() throws Exception {
        int count = 400;
        Object[] locks = new Object[count];
        CountDownLatch holding = new CountDownLatch(count);
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Object lock = locks[i] = new Object();
            threads.add(start(true, () -> {
                synchronized (lock) {
                    holding.countDown();
                    while (!released) LockSupport.park();
                    if (!Thread.holdsLock(lock)) show("lost its lock");
                }
            }));
        }
        holding.await();
        start(true, () -> {
            for (Object lock : locks) {
                if (Thread.holdsLock(lock)) show("holds another's lock");
            }
        }).join();
        for (int i = 0; i < count; i += 2) {
            Object lock = locks[i];
            locks[i + 1].hashCode();
            threads.add(start(true, () -> {
                synchronized (lock) {
                    if (!released) show("entered too soon");
                }
            }));
        }
        for (Thread rival : threads.subList(count, threads.size())) await(rival, Thread.State.BLOCKED);
        System.gc();
        released = true;
        threads.forEach(LockSupport::unpark);
        joinAll(threads);
        show("owners", threads.size());
    }

    /** There are more than the scheduler may have carriers. */
    static void manyWaiters() throws Exception {
        int[] arrived = {0};
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 1000; i++) {
            threads.add(start(true, () -> {
                synchronized (arrived) {
                    if (++arrived[0] == 1000) arrived.notifyAll();
                    while (arrived[0] < 1000) arrived.wait();
                }
            }));
        }
        joinAll(threads);
        show("waiters", arrived[0]);
    }
}
