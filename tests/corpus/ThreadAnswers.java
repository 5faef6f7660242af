// modes: int default eager gcstress-eager
// gcstress: 20000

import static support.Check.*;

import java.lang.management.ManagementFactory;
import java.lang.management.MonitorInfo;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;

/** What one thread can learn of another: its name in the system, its stack, its locks, and how many there are. */
public class ThreadAnswers {
    static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    interface Body {
        void run() throws Exception;
    }

    static Thread start(String name, Thread.State state, Body body) {
        Thread thread = new Thread(() -> {
            try {
                body.run();
            } catch (InterruptedException e) {
                // That is how it is told to end.
            } catch (Exception e) {
                show(e);
            }
        }, name);
        thread.setDaemon(true);
        thread.start();
        while (thread.getState() != state) Thread.yield();
        return thread;
    }

    static String nativeName() throws Exception {
        return Files.readString(Path.of("/proc/thread-self/comm")).trim();
    }

    static void names() {
        start("a name of more than fifteen bytes", Thread.State.TERMINATED, () -> {
            show(nativeName());
            Thread.currentThread().setName("another");
            show(nativeName());
        });
    }

    static void descend(int depth) throws InterruptedException {
        if (depth > 0) descend(depth - 1);
        else Thread.sleep(Long.MAX_VALUE);
    }

    static void stacks() throws Exception {
        Thread deep = start("deep", Thread.State.TIMED_WAITING, () -> descend(2000));
        show(deep.getStackTrace().length, Thread.getAllStackTraces().get(deep).length);
        show(THREADS.getThreadInfo(deep.getId(), Integer.MAX_VALUE).getStackTrace().length);
        show(THREADS.getThreadInfo(deep.getId(), 7).getStackTrace().length);
        deep.interrupt();
        deep.join();
        show(deep.getStackTrace().length, THREADS.getThreadInfo(deep.getId()));
    }

    static void counts() throws Exception {
        int live = THREADS.getThreadCount(), daemons = THREADS.getDaemonThreadCount(), lagging = 0;
        long started = THREADS.getTotalStartedThreadCount();
        THREADS.resetPeakThreadCount();
        for (int i = 0; i < 100; i++) {
            Thread thread = new Thread();
            thread.setDaemon(i % 2 == 0);
            thread.start();
            thread.join();
            if (THREADS.getThreadCount() != live || THREADS.getDaemonThreadCount() != daemons) lagging++;
        }
        show(lagging, THREADS.getPeakThreadCount() - live, THREADS.getTotalStartedThreadCount() - started);
    }

    static void describe(Thread thread) {
        ThreadInfo info = THREADS.getThreadInfo(new long[] {thread.getId()}, true, false)[0];
        show(info.getThreadState(), info.getLockInfo().getClassName(), info.getLockOwnerName());
        for (MonitorInfo monitor : info.getLockedMonitors()) show(monitor.getClassName(), monitor.getLockedStackFrame());
    }

    static void locks() {
        Object outer = new StringBuilder(), inner = new int[0];
        describe(start("waiter", Thread.State.WAITING, () -> {
            synchronized (outer) {
                synchronized (inner) {
                    inner.wait();
                }
            }
        }));
        ReentrantLock abandoned = new ReentrantLock();
        start("gone", Thread.State.TERMINATED, abandoned::lock);
        describe(start("left waiting", Thread.State.WAITING, abandoned::lock));
    }

    static final Object CONSTANT = new long[0];

    static synchronized void nest(Object first, Object second, Body body) throws Exception {
        synchronized (second) {
            synchronized (CONSTANT) {
                lockAndRun(first, body);
                lockAndRun(second, () -> {});
            }
        }
    }

    static void lockAndRun(Object lock, Body body) throws Exception {
        synchronized (lock) {
            body.run();
        }
    }

    static void locksInCompiledCode() throws Exception {
        Object first = new StringBuilder(), second = new int[0];
        CountDownLatch[] latch = {new CountDownLatch(0)};
        Body body = () -> latch[0].await();
        for (int i = 0; i < HOT; i++) nest(first, second, body);
        latch[0] = new CountDownLatch(1);
        describe(start("nested", Thread.State.WAITING, () -> nest(first, second, body)));
    }

    /** A thread that waits behind a ring is listed only if it is older than the ring's own. */
    static void deadlock() {
        Object left = new Object(), right = new Object();
        CountDownLatch go = new CountDownLatch(1);
        List<Thread> threads = new ArrayList<>();
        for (Object[] locks : new Object[][] {{new Object(), right}, {left, right}, {right, left}, {new Object(), left}}) {
            threads.add(start("link " + threads.size(), Thread.State.WAITING, () -> {
                synchronized (locks[0]) {
                    go.await();
                    synchronized (locks[1]) {}
                }
            }));
        }
        go.countDown();
        for (Thread thread : threads) while (thread.getState() != Thread.State.BLOCKED) Thread.yield();
        show(Arrays.stream(THREADS.getThreadInfo(THREADS.findMonitorDeadlockedThreads())).map(ThreadInfo::getThreadName).toList());
    }

    public static void main(String[] args) throws Exception {
        counts();
        names();
        stacks();
        locks();
        locksInCompiledCode();
        deadlock();
    }
}
