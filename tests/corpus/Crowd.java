// flags: -Xmx32m
// modes: int default eager gcstress-eager

import static support.Check.*;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Phaser;
import java.util.function.IntUnaryOperator;
import support.Reloader;

/** Eight threads allocate, lock, hash, wait, and load and initialise classes, all at once. */
public class Crowd extends Thread {
    static final int THREADS = 8, ROUNDS = 12;
    static final Phaser PHASER = new Phaser(THREADS);
    static final Object[] LOCKS = new Object[ROUNDS];
    static final Reloader[] LOADERS = new Reloader[ROUNDS];
    static final int[] COUNTS = new int[ROUNDS], ARRIVALS = new int[ROUNDS];

    /** Each loader's copy breaks what compiled code has assumed of the last. */
    public static class Step implements IntUnaryOperator {
        static final int[] TABLE = {3, 5, 7};

        @Override
        public int applyAsInt(int value) {
            return value * TABLE[value % 3] % 1009;
        }
    }

    long digest;

    void round(int round) throws Exception {
        Object lock = LOCKS[round];
        Class<?> type = Class.forName("Crowd$Step", true, LOADERS[round]);
        IntUnaryOperator step = (IntUnaryOperator) type.getConstructor().newInstance();
        List<int[]> kept = new ArrayList<>();
        int hash = System.identityHashCode(lock);
        for (int i = 0; i < 600; i++) {
            int[] block = new int[1 + i % 200];
            block[0] = step.applyAsInt(i);
            if (i % 4 == 0) kept.add(block);
            synchronized (lock) {
                COUNTS[round]++;
            }
        }
        synchronized (lock) {
            if (++ARRIVALS[round] == THREADS) lock.notifyAll();
            while (ARRIVALS[round] < THREADS) lock.wait();
        }
        for (int[] block : kept) digest = combine(digest, block[0] + block.length);
        digest = combine(digest, hash - System.identityHashCode(lock));
    }

    @Override
    public void run() {
        try {
            for (int round = 0; round < ROUNDS; round++) {
                PHASER.arriveAndAwaitAdvance();
                round(round);
            }
        } catch (Exception e) {
            e.printStackTrace();
            System.exit(1);
        }
    }

    public static void main(String[] args) throws Exception {
        for (int round = 0; round < ROUNDS; round++) {
            LOCKS[round] = new Object();
            LOADERS[round] = new Reloader("Crowd$Step");
        }
        Crowd[] threads = new Crowd[THREADS];
        for (int i = 0; i < THREADS; i++) (threads[i] = new Crowd()).start();
        for (Crowd thread : threads) {
            thread.join();
            mix(thread.digest);
        }
        for (int round = 0; round < ROUNDS; round++) show(COUNTS[round], LOADERS[round].requests);
        report("crowd");
    }
}
