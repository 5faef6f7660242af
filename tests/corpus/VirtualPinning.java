// jdk: 21 to 21
// flags: -Djdk.tracePinnedThreads=full -Djdk.virtualThreadScheduler.parallelism=1
// gcstress: 20000

/** JDK 21 reports the frames that keep a virtual thread on its carrier. */
public class VirtualPinning {
    public static void main(String[] args) throws Exception {
        java.io.PrintStream out = System.out;
        java.io.ByteArrayOutputStream report = new java.io.ByteArrayOutputStream();
        System.setOut(new java.io.PrintStream(report));
        Thread.startVirtualThread(VirtualPinning::outer).join();
        out.println(report.toString().replaceAll("#\\d+", ""));
    }

    static synchronized void outer() {
        synchronized (System.err) {
            inner();
        }
    }

    static void inner() {
        synchronized (System.in) {
            Thread.yield();
        }
    }
}
