// jdk: 21
// flags: -Xmx512m
// modes: default
// variants: -XX:HeapBaseMinAddress=4000m
import static support.Check.*;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/** The heap grows past 4 GiB of addresses while compiled frames are parked. */
public class VirtualWidening {
    static int around(CountDownLatch parked, CountDownLatch gate, List<int[]> shared) {
        int[] own = {7};
        parked.countDown();
        try {
            gate.await();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
        return own[0] + shared.getLast()[0];
    }

    public static void main(String[] args) throws Exception {
        List<int[]> ballast = new ArrayList<>(List.of(new int[1]));
        CountDownLatch open = new CountDownLatch(0), parked = new CountDownLatch(500), gate = new CountDownLatch(1);
        for (int i = 0; i < HOT; i++) around(open, open, ballast);
        int[] results = new int[500];
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < results.length; i++) {
            int position = i;
            threads.add(Thread.startVirtualThread(() -> results[position] = around(parked, gate, ballast)));
        }
        parked.await();
        for (int i = 0; i < 200; i++) ballast.add(new int[1 << 18]);
        ballast.add(new int[] {35});
        System.gc();
        gate.countDown();
        for (Thread thread : threads) thread.join();
        for (int result : results) mix(result);
        report("widened");
    }
}
