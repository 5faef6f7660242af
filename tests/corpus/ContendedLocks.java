import static support.Check.*;

/** Locks that are inflated, hashed and entered again while other threads hold them. */
public class ContendedLocks {
    static final class Cell {
        long count;

        synchronized void add(int depth) {
            if (depth > 0) add(depth - 1);
            else count++;
        }
    }

    static final int THREADS = 4, TURNS = 40_000;
    static final Cell[] CELLS = new Cell[400];
    static final int[][] HASHES = new int[THREADS][CELLS.length];

    static final class Worker extends Thread {
        final int number;

        Worker(int number) {
            this.number = number;
        }

        @Override
        public void run() {
            for (int turn = 0; turn < TURNS; turn++) {
                int index = turn * CELLS.length / TURNS;
                Cell cell = CELLS[index];
                synchronized (cell) {
                    long before = cell.count;
                    if (turn % 1000 == 0) Thread.yield();
                    cell.count = before + 1;
                    // More entries than a thin lock can count.
                    cell.add(turn % 5000 == 7 ? 300 : turn & 3);
                }
                if (turn % 100 == 50) HASHES[number][index] = cell.hashCode();
            }
        }
    }

    public static void main(String[] args) throws InterruptedException {
        for (int i = 0; i < CELLS.length; i++) CELLS[i] = new Cell();
        Worker[] workers = new Worker[THREADS];
        for (int i = 0; i < THREADS; i++) (workers[i] = new Worker(i)).start();
        for (Worker worker : workers) worker.join();
        long total = 0;
        boolean hashesAgree = true;
        for (int i = 0; i < CELLS.length; i++) {
            total += CELLS[i].count;
            for (int[] hashes : HASHES) hashesAgree &= hashes[i] == CELLS[i].hashCode() && !Thread.holdsLock(CELLS[i]);
        }
        show(total, hashesAgree);
    }
}
