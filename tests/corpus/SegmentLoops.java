// jdk: 22
// variants: -Xvector=128 -Xvector=256 -Xdeoptstress=300
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static support.Check.mix;
import static support.Check.report;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;

/** Loops over segments that overlap, are misaligned or short, belong to another thread, or are closed meanwhile. */
public class SegmentLoops {
    static final int SIZE = 400;
    static final int[] ARRAY = new int[SIZE / 2];

    interface Loop {
        long run(MemorySegment out, MemorySegment in, long bytes);
    }

    static long scale(MemorySegment out, MemorySegment in, long bytes) {
        for (long k = 0; k < bytes / 4; k++) out.setAtIndex(JAVA_INT, k, in.getAtIndex(JAVA_INT, k) * 3);
        return 0;
    }

    static long widen(MemorySegment out, MemorySegment in, long bytes) {
        for (int k = 0; k < bytes / 8; k++) out.set(JAVA_LONG_UNALIGNED, 8L * k, in.get(JAVA_BYTE, k) + ARRAY[3]);
        return 0;
    }

    static long sum(MemorySegment out, MemorySegment in, long bytes) {
        int sum = 0;
        for (long offset = 0; offset < bytes - 3; offset += 4) sum += in.get(JAVA_INT, offset);
        return sum;
    }

    static void attempt(Loop loop, MemorySegment out, MemorySegment in, long bytes) {
        try {
            mix(loop.run(out, in, bytes));
        } catch (RuntimeException e) {
            mix(e.getClass().getName());
        }
    }

    static void attempt(Loop loop, MemorySegment whole, int outStart, int inStart, long bytes) {
        for (int k = 0; k < ARRAY.length; k++) whole.setAtIndex(JAVA_INT, k, k * 0x01030507);
        attempt(loop, whole.asSlice(outStart, SIZE - 12), whole.asSlice(inStart, SIZE), bytes);
        mix(Arrays.hashCode(whole.toArray(JAVA_INT)));
    }

    static void checkPlaces(Loop loop, MemorySegment whole) {
        for (int turn = 0; turn < 60; turn++) attempt(loop, whole, SIZE, 0, 380);
        for (int bytes = 0; bytes < 300; bytes += 1 + bytes / 4) attempt(loop, whole, SIZE, 4, bytes);
        for (int start : new int[] {0, 4, 8, 12, 40, 68, 72, 300, 2}) attempt(loop, whole, start, 8, 333);
        for (long bytes : new long[] {388, 392, 400, 404, 1L << 33, -8}) attempt(loop, whole, SIZE, 0, bytes);
        attempt(loop, whole, SIZE, 1, 380);
    }

    static void check(String name, Loop loop) throws InterruptedException {
        MemorySegment whole;
        try (Arena arena = Arena.ofConfined()) {
            whole = arena.allocate(2 * SIZE, 8);
            checkPlaces(loop, whole);
            Thread stranger = new Thread(() -> attempt(loop, whole, whole, SIZE));
            stranger.start();
            stranger.join();
            attempt(loop, whole.asReadOnly(), whole, SIZE);
        }
        attempt(loop, whole, whole, SIZE);
        checkPlaces(loop, MemorySegment.ofArray(ARRAY));
        report(name);
    }

    /** The block is so large that closing gives it back to the system, and a later access would crash. */
    static void closeUnder(String name, Loop loop) throws InterruptedException {
        Arena arena = Arena.ofShared();
        MemorySegment whole = arena.allocate(40 << 20, 8);
        CountDownLatch warm = new CountDownLatch(30);
        Thread worker = new Thread(() -> {
            try {
                while (true) {
                    loop.run(whole, whole, 8000);
                    warm.countDown();
                }
            } catch (IllegalStateException e) {
                report(name + " saw the arena close");
            }
        });
        worker.start();
        warm.await();
        arena.close();
        worker.join();
    }

    public static void main(String[] args) throws InterruptedException {
        closeUnder("a shared update", (out, in, bytes) -> {
            for (long k = 0; k < bytes; k++) out.set(JAVA_BYTE, k, (byte) (in.get(JAVA_BYTE, k) + 1));
            return 0;
        });
        check("scale", SegmentLoops::scale);
        check("widen", SegmentLoops::widen);
        check("sum", SegmentLoops::sum);
    }
}
