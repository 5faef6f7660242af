import static support.Check.*;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;

/** The basics of {@code java.util.concurrent}, which rest on atomic operations and parking. */
public class Concurrency {
    static final int WORKERS = 3;
    static int guarded;

    public static void main(String[] args) throws Exception {
        AtomicInteger counter = new AtomicInteger();
        AtomicLongArray totals = new AtomicLongArray(2);
        AtomicReference<Long> boxed = new AtomicReference<>(0L);
        Map<Integer, Integer> counts = new ConcurrentHashMap<>();
        ReentrantLock lock = new ReentrantLock();
        CyclicBarrier barrier = new CyclicBarrier(WORKERS);
        BlockingQueue<Integer> queue = new ArrayBlockingQueue<>(2);

        ExecutorService pool = Executors.newFixedThreadPool(WORKERS);
        List<Future<Integer>> futures = new ArrayList<>();
        for (int worker = 0; worker < WORKERS; worker++) {
            futures.add(pool.submit(() -> {
                int arrival = barrier.await();
                for (int i = 0; i < HOT; i++) {
                    counter.incrementAndGet();
                    totals.addAndGet(i & 1, 1L << 32);
                    boxed.updateAndGet(value -> value + 1);
                    counts.merge(i % 5, 1, Integer::sum);
                    lock.lock();
                    guarded++;
                    lock.unlock();
                    if (i % 100 == 0) queue.put(i);
                }
                return arrival;
            }));
        }
        int received = 0, arrivals = 0;
        for (int i = 0; i < WORKERS * HOT / 100; i++) received += queue.take();
        for (Future<Integer> future : futures) arrivals += future.get();
        show(counter, totals, boxed, new TreeMap<>(counts), guarded, received, arrivals);
        show("timed out", queue.poll(2, TimeUnit.MILLISECONDS));

        CompletableFuture<Integer> six = CompletableFuture.supplyAsync(() -> 6, pool);
        show(six.thenApplyAsync(value -> value * 7, pool).get());
        try {
            six.thenApplyAsync(value -> value / (value - 6), pool).get();
        } catch (ExecutionException e) {
            show(e.getCause());
        }
        pool.shutdown();
        show("terminated", pool.awaitTermination(1, TimeUnit.DAYS));
    }
}
