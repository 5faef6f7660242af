// modes: int default gcstress-eager
// gcstress: 20000
// flags: -Xmx64m -Dmarker=1

import static java.util.Comparator.comparing;
import static support.Check.*;

import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.GarbageCollectorMXBean;
import com.sun.management.OperatingSystemMXBean;
import com.sun.management.ThreadMXBean;
import java.lang.management.ClassLoadingMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryUsage;
import java.lang.management.MonitorInfo;
import java.lang.management.RuntimeMXBean;
import java.lang.management.ThreadInfo;
import java.util.Collections;
import java.util.List;
import java.util.TreeSet;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.ReentrantLock;
import javax.management.Notification;
import javax.management.NotificationEmitter;
import javax.management.openmbean.CompositeData;

/** The management beans. Their figures differ between VMs, so what is printed is how they relate. */
public class Management {
    static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    static Object sink;

    static class Unloaded {}

    static void runtime() throws Exception {
        RuntimeMXBean runtime = ManagementFactory.getRuntimeMXBean();
        List<String> arguments = runtime.getInputArguments();
        show(arguments.subList(arguments.size() - 2, arguments.size()), runtime.getSpecVersion());
        show(runtime.getPid() == ProcessHandle.current().pid(), runtime.getUptime() > 0,
                runtime.getStartTime() <= System.currentTimeMillis());
        ClassLoadingMXBean classes = ManagementFactory.getClassLoadingMXBean();
        long loaded = classes.getTotalLoadedClassCount();
        Class.forName("Management$Unloaded");
        show(classes.getTotalLoadedClassCount() > loaded, classes.isVerbose());
        OperatingSystemMXBean system = (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        show(system.getName(), system.getTotalMemorySize() > 64 << 20, system.getProcessCpuTime() > 0);
        show((ManagementFactory.getCompilationMXBean() == null) == System.getProperty("java.vm.info").contains("interp"));
    }

    static void memory() throws Exception {
        List<GarbageCollectorMXBean> collectors = ManagementFactory.getPlatformMXBeans(GarbageCollectorMXBean.class);
        GarbageCollectorMXBean full = Collections.max(collectors, comparing(bean -> bean.getMemoryPoolNames().length));
        LinkedBlockingQueue<Notification> notices = new LinkedBlockingQueue<>();
        ((NotificationEmitter) full).addNotificationListener((notice, handback) -> notices.add(notice), null, null);
        long count = full.getCollectionCount();
        sink = new byte[8 << 20];
        System.gc();
        MemoryUsage heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage();
        show(heap.getUsed() > 8 << 20, heap.getMax() <= 64 << 20, full.getCollectionCount() > count);
        show(full.getLastGcInfo().getId() > count, full.getCollectionTime() >= 0);
        show(GarbageCollectionNotificationInfo.from((CompositeData) notices.take().getUserData()).getGcAction());
        sink = null;
        System.gc();
        long used = 0, peak = 0, collected = 0;
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            if (List.of(pool.getMemoryManagerNames()).contains(full.getName())) {
                used += pool.getUsage().getUsed();
                peak += pool.getPeakUsage().getUsed();
                collected += pool.getCollectionUsage().getUsed();
            }
        }
        show(used < 8 << 20, peak > 8 << 20, collected < 8 << 20);
        show(ManagementFactory.getMemoryMXBean().getNonHeapMemoryUsage().getUsed() > 0);
    }

    static void thresholds() throws Exception {
        LinkedBlockingQueue<String> notices = new LinkedBlockingQueue<>();
        NotificationEmitter memory = (NotificationEmitter) ManagementFactory.getMemoryMXBean();
        memory.addNotificationListener((notice, handback) -> notices.add(notice.getType()), null, null);
        MemoryPoolMXBean old = ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.isUsageThresholdSupported() && pool.isCollectionUsageThresholdSupported())
                .findFirst().orElseThrow();
        old.setUsageThreshold(20 << 20);
        old.setCollectionUsageThreshold(20 << 20);
        show(old.isUsageThresholdExceeded(), old.getUsageThresholdCount(), old.getCollectionUsageThresholdCount());
        sink = new byte[24 << 20];
        System.gc();
        TreeSet<String> kinds = new TreeSet<>();
        while (kinds.size() < 2) kinds.add(notices.take());
        show(kinds, old.isUsageThresholdExceeded(), old.getUsageThresholdCount());
        sink = null;
        System.gc();
        while (old.isUsageThresholdExceeded() || old.isCollectionUsageThresholdExceeded()) Thread.sleep(1);
        show(old.getUsageThresholdCount(), old.getCollectionUsageThresholdCount() > 0);
    }

    static void allocation() {
        long id = Thread.currentThread().getId();
        long before = THREADS.getThreadAllocatedBytes(new long[] {id, id})[0];
        long time = THREADS.getCurrentThreadCpuTime();
        for (int i = 0; i < 10_000; i++) sink = new byte[984];
        show("MB", (THREADS.getCurrentThreadAllocatedBytes() - before) / 1_000_000, THREADS.getThreadCpuTime(id) > time);
        show(THREADS.getThreadUserTime(id) >= 0, THREADS.getThreadCpuTime(1 << 30), THREADS.getThreadInfo(1 << 30));
    }

    static void hold(Object monitor, Runnable body) {
        synchronized (monitor) {
            body.run();
        }
    }

    static Thread start(String name, Runnable body, Thread.State state, String waitsIn) {
        Thread thread = new Thread(body, name);
        thread.setDaemon(true);
        thread.start();
        while (thread.getState() != state || !isIn(thread, waitsIn)) Thread.yield();
        return thread;
    }

    /** Later JDKs have no trace for a thread that is just starting, and add a digit to some natives' names. */
    static boolean isIn(Thread thread, String method) {
        StackTraceElement[] trace = thread.getStackTrace();
        return trace.length > 0 && trace[0].getMethodName().startsWith(method);
    }

    static void deadlock() {
        Object outer = new StringBuilder(), inner = new int[0];
        ReentrantLock lock = new ReentrantLock();
        CountDownLatch go = new CountDownLatch(1);
        for (int i = 0; i < HOT; i++) hold(outer, Thread::onSpinWait);
        long started = THREADS.getTotalStartedThreadCount();
        int daemons = THREADS.getDaemonThreadCount();
        show(THREADS.findDeadlockedThreads());
        Thread first = start("first", () -> hold(outer, () -> hold(inner, () -> {
            while (go.getCount() > 0) Thread.yield();
            lock.lock();
        })), Thread.State.RUNNABLE, "yield");
        Thread second = start("second", () -> {
            lock.lock();
            hold(inner, go::countDown);
        }, Thread.State.BLOCKED, "hold");
        go.countDown();
        while (THREADS.findDeadlockedThreads() == null) Thread.yield();
        show(THREADS.findDeadlockedThreads().length, THREADS.findMonitorDeadlockedThreads());
        show(THREADS.getTotalStartedThreadCount() - started, THREADS.getDaemonThreadCount() - daemons,
                THREADS.getPeakThreadCount() >= THREADS.getThreadCount());
        for (ThreadInfo info : THREADS.getThreadInfo(new long[] {first.getId(), second.getId()}, true, true)) {
            show(info.getThreadName(), info.getThreadState(), info.getLockInfo().getClassName(), info.getLockOwnerName(),
                    info.getBlockedCount() + info.getWaitedCount() > 0, info.getBlockedTime(),
                    info.getLockedSynchronizers().length);
            for (MonitorInfo monitor : info.getLockedMonitors()) show(monitor.getClassName(), monitor.getLockedStackFrame());
        }
    }

    public static void main(String[] args) throws Exception {
        runtime();
        memory();
        thresholds();
        allocation();
        deadlock();
    }
}
