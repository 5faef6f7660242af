package crease;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;

/** The bytes that a thread has allocated. */
final class Allocation {
    /** Null in a JVM that was started without the management modules. */
    private static final ThreadMXBean THREADS = bean();

    private Allocation() {}

    /** Negative if the JVM does not count them. */
    static long ofCurrentThread() {
        return THREADS == null ? -1 : THREADS.getCurrentThreadAllocatedBytes();
    }

    private static ThreadMXBean bean() {
        try {
            return (ThreadMXBean) ManagementFactory.getThreadMXBean();
        } catch (NoClassDefFoundError absent) {
            return null;
        }
    }
}
