// flags: -Xmx32m
// modes: int default eager
import static support.Check.*;

/** Monitors come and go in great numbers, and an object keeps its hash and its lock through all that. */
public class MonitorTable {
    static volatile boolean isDone;
    static long count;

    /** An object that is both hashed and locked needs a monitor. */
    static int inflate(Object object) {
        int hash = System.identityHashCode(object);
        synchronized (object) {
            return Thread.holdsLock(object) ? hash : 0;
        }
    }

    static int nest(Object lock, int depth) {
        synchronized (lock) {
            return depth == 0 ? 0 : nest(lock, depth - 1) + 1;
        }
    }

    public static void main(String[] args) throws Exception {
        Object[] kept = new Object[40_000];
        int[] hashes = new int[kept.length];
        Object shared = new Object();
        long[] turns = new long[3];
        Thread[] rivals = new Thread[turns.length];
        for (int i = 0; i < rivals.length; i++) {
            int own = i;
            rivals[i] = new Thread(() -> {
                for (; !isDone; turns[own]++) {
                    synchronized (shared) {
                        count++;
                    }
                    if (turns[own] % 64 == 0) java.util.concurrent.locks.LockSupport.parkNanos(50_000);
                }
            });
            rivals[i].start();
        }
        Object held = new Object();
        inflate(held);
        synchronized (held) {
            for (int i = 0; i < kept.length; i++) hashes[i] = inflate(kept[i] = new Object());
            for (int i = 0; i < 500_000; i++) inflate(new Object());
            System.gc();
            show("still held", Thread.holdsLock(held));
        }
        isDone = true;
        for (Thread rival : rivals) rival.join();
        int lost = 0;
        for (int i = 0; i < kept.length; i++) {
            if (inflate(kept[i]) != hashes[i]) lost++;
        }
        show("hashes lost", lost, "turns lost", turns[0] + turns[1] + turns[2] - count);
        for (int i = 0; i < 50; i++) mix(nest(held, 600));
        report("deep");
        show("released", !Thread.holdsLock(held));
    }
}
