import static support.Check.*;

/** Locks: nested, released by exceptions, contended, and waited on. */
public class Monitors {
    static int staticCount;
    int count;
    Integer slot;

    synchronized int nest(int depth) {
        return depth == 0 ? 100 / count : nest(depth - 1) + 1;
    }

    synchronized void increment() {
        count++;
    }

    static synchronized void incrementStatic() {
        staticCount++;
    }

    synchronized void put(int value) throws InterruptedException {
        while (slot != null) wait();
        slot = value;
        notifyAll();
    }

    /** Waits with the lock held twice: both holds must be given up, and both restored. */
    synchronized int take() throws InterruptedException {
        synchronized (this) {
            while (slot == null) wait();
        }
        int value = slot;
        slot = null;
        notifyAll();
        return value;
    }

    static String misuse(int which, Object lock) {
        try {
            switch (which) {
                case 0 -> lock.wait();
                case 1 -> lock.notify();
                case 2 -> lock.notifyAll();
                default -> {
                    synchronized (lock) {
                        lock.wait(-1);
                    }
                }
            }
            return "allowed";
        } catch (RuntimeException | InterruptedException e) {
            return kind(e);
        }
    }

    public static void main(String[] args) throws Exception {
        Monitors shared = new Monitors();
        shared.count = 1;
        for (int i = 0; i < HOT; i++) shared.nest(i % 4);
        show("nested", shared.nest(1000), Thread.holdsLock(shared));
        shared.count = 0;
        try {
            shared.nest(3);
        } catch (ArithmeticException e) {
            show("released by an exception", !Thread.holdsLock(shared));
        }
        show(misuse(0, shared), misuse(1, shared), misuse(2, shared), misuse(3, shared), misuse(3, null));

        Thread[] threads = new Thread[4];
        for (int t = 0; t < threads.length; t++) {
            threads[t] = new Thread() {
                @Override public void run() {
                    for (int i = 0; i < 5 * HOT; i++) {
                        shared.increment();
                        incrementStatic();
                    }
                    try {
                        for (int i = 0; i < 100; i++) shared.put(i);
                    } catch (InterruptedException e) {
                        throw new AssertionError(e);
                    }
                }
            };
            threads[t].start();
        }
        long sum = 0;
        for (int i = 0; i < 100 * threads.length; i++) {
            sum += shared.take();
            if (i == 200) System.gc();
        }
        for (Thread thread : threads) thread.join();
        show("contended", shared.count, staticCount, sum);
    }
}
