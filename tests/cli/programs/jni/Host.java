import java.lang.management.ManagementFactory;
import java.lang.management.MonitorInfo;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;

/** A library that uses the process as its own: it starts threads, handles signals and cleans up at exit. */
public class Host {
    /** What a thread of C's does besides running Java. The header has these too. */
    static final int PLAIN = 0, BLOCKS_SIGNALS = 1, FLUSHES_SUBNORMALS = 2, DETACHES_LATE = 3, NEVER_DETACHES = 4;

    static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    static double smallest = Double.MIN_NORMAL;
    static Thread last;
    static int value;

    /** Whether the thread attached, and was left as it had been. */
    static native boolean onOwnThread(Runnable body, int stackKibibytes, int habit);

    native synchronized void whileLocked(Object lock, Runnable body);

    static native void enter(Object lock);

    static native void blockSignals();

    static native boolean blocksUserSignal();

    static native void handleFaults();

    static native boolean recoversFromFault();

    static native void cleanUpAtExit(boolean usesJni);

    static void $noinline$read(int[] numbers) {
        value += numbers[0];
    }

    /** Compiled code finds out about null by a fault. */
    static String readNull() {
        int[] numbers = {1};
        for (int i = 0; i < 5000; i++) $noinline$read(numbers);
        try {
            $noinline$read(null);
            return "missed";
        } catch (NullPointerException e) {
            return "caught";
        }
    }

    static int overflow() {
        return overflow() + 1;
    }

    static void stacks() {
        Runnable body = () -> {
            try {
                overflow();
            } catch (StackOverflowError e) {
                value++;
            }
        };
        for (int size : new int[] {128, 192, 256, 512, 8192}) {
            System.out.println(onOwnThread(body, size, PLAIN) + " " + value);
        }
    }

    static void endings() {
        Object lock = new Object();
        int before = THREADS.getThreadCount();
        for (int habit : new int[] {PLAIN, DETACHES_LATE, NEVER_DETACHES}) {
            boolean isWell = onOwnThread(() -> {
                last = Thread.currentThread();
                last.setName("renamed");
                if (habit != NEVER_DETACHES) enter(lock);
                System.out.println(nativeName() + " " + last.getThreadGroup().getName());
            }, 1024, habit);
            synchronized (lock) {
                System.out.println(isWell + " " + last.getState() + " " + (THREADS.getThreadCount() - before));
            }
        }
        // The kernel may keep the thread's clock for a moment.
        while (THREADS.getThreadCpuTime(last.getId()) != -1) Thread.yield();
        System.out.println(THREADS.getThreadInfo(last.getId()).isInNative());
    }

    static String nativeName() {
        try {
            return Files.readString(Path.of("/proc/thread-self/comm")).trim();
        } catch (java.io.IOException e) {
            throw new AssertionError(e);
        }
    }

    static void monitors() {
        new Host().whileLocked(new StringBuilder(), () -> {
            ThreadInfo info = THREADS.getThreadInfo(new long[] {Thread.currentThread().getId()}, true, false)[0];
            for (MonitorInfo monitor : info.getLockedMonitors()) {
                System.out.println(monitor.getClassName() + " " + monitor.getLockedStackFrame());
            }
        });
    }

    static void inherited() throws Exception {
        System.out.println(readNull());
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            System.out.println("SIGTERM has come");
            Runtime.getRuntime().halt(0);
        }));
        new ProcessBuilder("sh", "-c", "kill " + ProcessHandle.current().pid()).start();
        Thread.sleep(120_000);
    }

    /** A daemon keeps calling C, and the exit handler looks whether it still does. */
    static void end(String how) throws Exception {
        CountDownLatch started = new CountDownLatch(1);
        Thread daemon = new Thread(() -> {
            for (started.countDown(); ; ) blocksUserSignal();
        });
        daemon.setDaemon(true);
        daemon.start();
        started.await();
        cleanUpAtExit(how.equals("cleanup"));
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        if (how.equals("halt")) Runtime.getRuntime().halt(0);
        if (!how.equals("return")) System.exit(0);
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("host");
        switch (args[0]) {
            case "stacks" -> stacks();
            case "endings" -> endings();
            case "monitors" -> monitors();
            case "inherited" -> inherited();
            case "halve" -> System.out.println(smallest / 2);
            case "rounding" -> {
                Runnable halve = () -> System.out.println(Double.doubleToRawLongBits(smallest / 2));
                System.out.println(onOwnThread(halve, 1024, FLUSHES_SUBNORMALS));
            }
            case "masked" -> System.out.println(onOwnThread(() -> System.out.println(readNull()), 1024, BLOCKS_SIGNALS));
            case "chained" -> {
                handleFaults();
                System.out.println(readNull() + " " + recoversFromFault() + " " + recoversFromFault());
            }
            case "blocking" -> {
                blockSignals();
                System.out.println(readNull() + ", and SIGUSR1 is blocked: " + blocksUserSignal());
            }
            default -> end(args[0]);
        }
    }
}
