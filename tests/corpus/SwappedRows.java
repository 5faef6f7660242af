// modes: default eager
import static support.Check.*;

import java.util.Arrays;

/** A jammed loop nest stops exactly where it throws, even if another thread swaps its rows meanwhile. */
public class SwappedRows {
    static final int ROWS = 24, COLUMNS = 33, SWAPPED = ROWS - 1;
    static volatile boolean isDone;

    static void addFirstColumn(int[][] rows, int columns) {
        for (int column = 1; column < columns; column++) {
            for (int row = 0; row < ROWS; row++) {
                rows[row][column] += rows[row][0];
            }
        }
    }

    /** Only the last row can throw, so every other has a 1 in each column up to the same one, and then zeros. */
    static boolean stoppedCleanly(int[][] rows, int thrownAt) {
        for (int column = 0; column < COLUMNS; column++) {
            int expected = column <= thrownAt ? 1 : 0;
            if (rows[0][column] != expected || rows[SWAPPED - 1][column] != expected) return false;
        }
        return true;
    }

    static boolean attempt(int[][] rows) {
        for (int row = 0; row < SWAPPED; row++) {
            Arrays.fill(rows[row], 0);
            rows[row][0] = 1;
        }
        try {
            addFirstColumn(rows, COLUMNS);
            return stoppedCleanly(rows, COLUMNS);
        } catch (ArrayIndexOutOfBoundsException e) {
            return stoppedCleanly(rows, Integer.parseInt(e.getMessage().split(" ")[1]));
        }
    }

    public static void main(String[] args) throws Exception {
        int[][] rows = new int[ROWS][COLUMNS];
        int wrong = 0;
        for (int i = 0; i < 3000; i++) wrong += attempt(rows) ? 0 : 1;
        Thread swapper = new Thread() {
            @Override
            public void run() {
                int[][] choices = {rows[SWAPPED], new int[3]};
                for (int turn = 0; !isDone; turn++) rows[SWAPPED] = choices[turn % 64 == 63 ? 1 : 0];
            }
        };
        swapper.start();
        for (int i = 0; i < 3000; i++) wrong += attempt(rows) ? 0 : 1;
        isDone = true;
        swapper.join();
        show("wrong", wrong);
    }
}
