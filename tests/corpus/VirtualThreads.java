// jdk: 21
import static support.Check.show;

import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;

/** Virtual threads, and what else became of Thread in JDK 21. */
public class VirtualThreads {
    static final InheritableThreadLocal<String> INHERITED = new InheritableThreadLocal<>();
    static volatile boolean released;
    static int counter;

    public static void main(String[] args) throws Exception {
        Thread main = Thread.currentThread();
        show(main.isVirtual(), main.threadId(), main.getState(), main.getPriority(), main.isDaemon());
        lifeOfOne();
        interruption();
        many();
        long start = System.nanoTime();
        Thread.sleep(Duration.ofNanos(2_500_000));
        show("slept long enough", System.nanoTime() - start >= 2_500_000);
    }

    static void lifeOfOne() throws Exception {
        INHERITED.set("inherited");
        Thread thread = Thread.ofVirtual().name("one").unstarted(new Runnable() {
            public void run() {
                Thread self = Thread.currentThread();
                show(self.getName(), self.isVirtual(), self.isDaemon(), self.getThreadGroup().getName(), INHERITED.get());
                parkUntilReleased();
            }
        });
        show(thread.getState(), thread.isAlive(), thread.getStackTrace().length);
        int platformThreads = Thread.currentThread().getThreadGroup().activeCount();
        thread.start();
        while (!isIn(thread, "parkUntilReleased") || thread.getState() != Thread.State.WAITING) {
            Thread.sleep(1);
        }
        show("listed", Thread.getAllStackTraces().containsKey(thread));
        show("counted", Thread.currentThread().getThreadGroup().activeCount() - platformThreads);
        show("known to the bean", ManagementFactory.getThreadMXBean().getThreadInfo(thread.threadId()));
        show("joined", thread.join(Duration.ofMillis(1)));
        released = true;
        LockSupport.unpark(thread);
        thread.join();
        show(thread.getState(), thread.isAlive(), thread.getThreadGroup(), thread.getStackTrace().length);
    }

    static void parkUntilReleased() {
        while (!released) {
            LockSupport.park();
        }
    }

    static boolean isIn(Thread thread, String method) {
        for (StackTraceElement frame : thread.getStackTrace()) {
            if (frame.getMethodName().equals(method)) {
                return true;
            }
        }
        return false;
    }

    static void interruption() throws Exception {
        Thread sleeper = Thread.startVirtualThread(new Runnable() {
            public void run() {
                try {
                    Thread.sleep(Duration.ofDays(1));
                } catch (InterruptedException e) {
                    show("interrupted", Thread.currentThread().isInterrupted());
                }
            }
        });
        sleeper.interrupt();
        sleeper.join();
    }

    /** All are blocked at once before any goes on. */
    static void many() throws Exception {
        int count = 300;
        CountDownLatch started = new CountDownLatch(count);
        List<Future<Integer>> results = new ArrayList<>();
        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < count; i++) {
                int number = i;
                results.add(executor.submit(new Callable<Integer>() {
                    public Integer call() throws Exception {
                        started.countDown();
                        started.await();
                        Thread.yield();
                        synchronized (VirtualThreads.class) {
                            counter++;
                        }
                        return number * number;
                    }
                }));
            }
        }
        int sum = 0;
        for (Future<Integer> result : results) {
            sum += result.resultNow();
        }
        show(counter, sum);
    }
}
