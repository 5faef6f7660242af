// jdk: 25
// modes: int gcstress-eager
// gcstress: 20000

import static support.Check.*;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;

/** The dump that the JDK writes itself, and the counts that leave virtual threads out. */
public class ThreadDumpFile {
    static void start(String name, Thread.State state, Runnable body) {
        Thread thread = Thread.ofPlatform().name(name).daemon().start(body);
        while (thread.getState() != state) Thread.yield();
    }

    static void hold(Object lock) {
        synchronized (lock) {
            try {
                new CountDownLatch(1).await();
            } catch (InterruptedException e) {
                show(e);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        Object lock = new StringBuilder();
        start("own holder", Thread.State.WAITING, () -> hold(lock));
        start("own rival", Thread.State.BLOCKED, () -> { synchronized (lock) {} });
        Path folder = Files.createTempDirectory("dump"), file = folder.resolve("threads.txt");
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .dumpThreads(file.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
        for (String thread : Files.readString(file).split("\n\n")) {
            if (thread.contains("\"own ")) show(thread.replaceAll("#\\d+|@\\p{XDigit}+|\\S+Z\n", "_"));
        }
        Files.delete(file);
        Files.delete(folder);

        // Only the few carriers count.
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long started = threads.getTotalStartedThreadCount();
        for (int i = 0; i < 500; i++) Thread.startVirtualThread(() -> {}).join();
        show(threads.getTotalStartedThreadCount() - started < 500);
    }
}
