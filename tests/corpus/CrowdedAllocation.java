// modes: default
// flags: -Xmx8m
import static support.Check.show;

import java.util.concurrent.atomic.AtomicInteger;

/** Threads that only make garbage never run out of heap, however often others take the room that one has cleared. */
public class CrowdedAllocation {
    static final AtomicInteger FAILURES = new AtomicInteger();
    static volatile Object sink;

    static void churn() {
        try {
            for (int i = 0; i < 10_000; i++) {
                sink = new byte[200_000];
            }
        } catch (OutOfMemoryError e) {
            FAILURES.incrementAndGet();
        }
    }

    public static void main(String[] args) throws Exception {
        Thread[] threads = new Thread[10];
        for (int i = 0; i < threads.length; i++) {
            threads[i] = new Thread(CrowdedAllocation::churn);
            threads[i].start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
        show("out of memory", FAILURES.get());
    }
}
