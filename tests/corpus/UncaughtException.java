// status: 1

import static support.Check.*;

/** An uncaught exception is printed and ends its thread. The VM then waits for all other threads but daemons. */
public class UncaughtException {
    static void fail(String message) {
        throw new IllegalStateException(message, new ArithmeticException("cause"));
    }

    public static void main(String[] args) throws Exception {
        System.setErr(System.out);
        Thread failing = new Thread("failing") {
            @Override public void run() {
                fail("in a thread");
            }
        };
        failing.start();
        failing.join();

        Thread daemon = new Thread() {
            @Override public void run() {
                while (true) java.util.concurrent.locks.LockSupport.park();
            }
        };
        daemon.setDaemon(true);
        daemon.start();

        Thread main = Thread.currentThread();
        new Thread() {
            @Override public void run() {
                try {
                    main.join();
                    show("outlived main");
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
            }
        }.start();
        Runtime.getRuntime().addShutdownHook(new Thread() {
            @Override public void run() {
                show("hook");
            }
        });
        fail("in main");
    }
}
