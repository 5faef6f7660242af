// flags: -Xmx32m

import static support.Check.*;

import java.util.concurrent.locks.LockSupport;

/** A thread's life and states, interrupts, volatile fields, and collections while others run. */
public class Threads {
    static final Object LOCK = new Object();
    static volatile boolean published;
    static int payload;

    static class Blocker extends Thread {
        final int how;
        String outcome = "returned";

        Blocker(int how) { this.how = how; }

        @Override public void run() {
            try {
                switch (how) {
                    case 0 -> Thread.sleep(Long.MAX_VALUE);
                    case 1 -> { synchronized (LOCK) { LOCK.wait(); } }
                    case 2 -> join();
                    case 3 -> { while (!isInterrupted()) LockSupport.park(); }
                    default -> { synchronized (Blocker.class) { outcome = "entered"; } }
                }
            } catch (InterruptedException e) {
                outcome = kind(e);
            }
            show(getName(), outcome, isInterrupted());
        }

        void startAndReach(State state) {
            start();
            while (getState() != state) Thread.yield();
        }
    }

    static void interrupts() throws InterruptedException {
        for (int how = 0; how < 4; how++) {
            Blocker blocker = new Blocker(how);
            blocker.startAndReach(how == 0 ? Thread.State.TIMED_WAITING : Thread.State.WAITING);
            blocker.interrupt();
            blocker.join();
        }
        Thread.currentThread().interrupt();
        try {
            Thread.sleep(1);
        } catch (InterruptedException e) {
            show("interrupted beforehand", Thread.interrupted());
        }
    }

    static void life() throws InterruptedException {
        Blocker blocker = new Blocker(4);
        show(blocker.getState(), blocker.isAlive(), blocker.isDaemon(), blocker.getThreadGroup().getName());
        synchronized (Blocker.class) {
            blocker.startAndReach(Thread.State.BLOCKED);
            show(blocker.getState(), blocker.isAlive());
        }
        blocker.join();
        show(blocker.getState(), blocker.isAlive());
        try {
            blocker.start();
        } catch (IllegalThreadStateException e) {
            show(kind(e));
        }
    }

    /** The loop has no call, yet must see the store, and must let the collector run. */
    static void spinning() throws InterruptedException {
        Thread spinner = new Thread() {
            @Override public void run() {
                int[] mine = {1};
                while (!published) mine[0] |= 2;
                show("published", payload, mine[0] & 1);
            }
        };
        spinner.start();
        churn();
        System.gc();
        payload = 42;
        published = true;
        spinner.join();
    }

    static class Allocator extends Thread {
        static final ThreadLocal<Object[]> LIST = new ThreadLocal<>();
        long sum;

        @Override public void run() {
            for (int i = 0; i < HOT; i++) LIST.set(new Object[] {LIST.get(), new int[] {i}});
            churn();
            for (Object[] link = LIST.get(); link != null; link = (Object[]) link[0]) sum += ((int[]) link[1])[0];
        }
    }

    public static void main(String[] args) throws Exception {
        show(Thread.currentThread().getName(), Thread.currentThread().getPriority(), Thread.currentThread().getState());
        interrupts();
        life();
        spinning();
        Allocator[] allocators = {new Allocator(), new Allocator(), new Allocator()};
        for (Allocator allocator : allocators) allocator.start();
        for (Allocator allocator : allocators) {
            allocator.join();
            show(allocator.sum);
        }
    }
}
