// jdk: 21
// flags: -Djdk.virtualThreadScheduler.parallelism=1 -Djdk.virtualThreadScheduler.maxPoolSize=1
// gcstress: 20000
import static support.Check.*;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;

/** What stack traces show of a virtual thread, and of its one carrier. */
public class VirtualTraces {
    static volatile boolean isSpinning;
    static volatile int stage;

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < HOT; i++) outer(false);
        Thread thread = Thread.ofVirtual().name("traced").start(() -> outer(true));

        while (stage != 1 || thread.getState() != Thread.State.WAITING) Thread.sleep(1);
        System.gc();
        show("parked", Arrays.toString(thread.getStackTrace()), thread.toString().replaceAll("#\\d+", ""));
        stage = 2;
        LockSupport.unpark(thread);

        while (!isSpinning) Thread.sleep(1);
        show("mounted", names(thread.getStackTrace()), thread.toString().replaceAll("#\\d+", ""));
        for (Thread carrier : Thread.getAllStackTraces().keySet()) {
            if (!carrier.getName().endsWith("worker-1")) continue;
            show("carrier", Arrays.asList(carrier.getStackTrace()).subList(0, 2), carrier.getState());
            ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(carrier.threadId(), 1);
            show("bean", info.getThreadState(), info.getLockOwnerName(), info.getStackTrace()[0]);
        }
        stage = 3;
        thread.join();
    }

    static String names(StackTraceElement[] trace) {
        return Arrays.stream(trace).map(StackTraceElement::getMethodName).toList().toString();
    }

    static void outer(boolean isReal) {
        inner(isReal);
    }

    static void inner(boolean isReal) {
        if (!isReal) return;
        Thread.yield();
        show("thrown", Arrays.toString(new Throwable().getStackTrace()));
        show("walked", StackWalker.getInstance().walk(frames -> frames.map(Object::toString).toList()));
        StackWalker all = StackWalker.getInstance(StackWalker.Option.SHOW_HIDDEN_FRAMES);
        show("hidden", all.walk(frames -> frames.map(StackWalker.StackFrame::getMethodName).toList()));
        stage = 1;
        while (stage == 1) LockSupport.park();
        isSpinning = true;
        while (stage == 2) {}
    }
}
