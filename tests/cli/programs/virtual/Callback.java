/** A virtual thread that sleeps under a C function stays on its carrier. */
public class Callback {
    static native boolean isVirtual(Thread thread);

    static native void callSleep();

    static void sleep() throws InterruptedException {
        Thread.sleep(5);
    }

    public static void main(String[] arguments) throws Exception {
        System.loadLibrary("callback");
        Thread thread = Thread.startVirtualThread(() -> {
            callSleep();
            Thread.yield();
            System.out.println("virtual " + isVirtual(Thread.currentThread()));
        });
        thread.join();
        System.out.println("main " + isVirtual(Thread.currentThread()));
    }
}
