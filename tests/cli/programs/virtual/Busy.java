/** Virtual threads that compute, yield and contend for a lock. */
public class Busy {
    static long sink;

    static void spin() {
        for (int i = 0; i < 2000; i++) sink = sink * 31 + i;
    }

    static void work(long until) {
        while (System.nanoTime() < until) {
            synchronized (Busy.class) {
                spin();
            }
            Thread.yield();
        }
    }

    public static void main(String[] arguments) throws Exception {
        long until = System.nanoTime() + 1_500_000_000L;
        Thread[] threads = new Thread[8];
        for (int i = 0; i < threads.length; i++) threads[i] = Thread.startVirtualThread(() -> work(until));
        for (Thread thread : threads) thread.join();
    }
}
