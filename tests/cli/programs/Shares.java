import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Random;
import java.util.zip.Deflater;

/** Spends its time in several ways, and prints the nanoseconds of processor time that each took. */
public class Shares {
    static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    static final int[] FROM = new int[20_000];
    static final int[] TO = new int[20_000];
    static final byte[] NOISE = new byte[100_000];
    static long sink;

    /** It has no safepoint, so a sampler that waits for one would never see it. */
    static long scramble(long value) {
        value = value / (value | 3) + value * 31;
        value = value / ((value >>> 7) | 5) + value * 33;
        return value / ((value >>> 9) | 7) + value * 35;
    }

    static void inlining() {
        long value = sink;
        for (int i = 0; i < 50_000; i++) {
            value = scramble(value);
        }
        sink = value;
    }

    /** It is kept from being inlined, and needs no frame. */
    static long leaf(long value) {
        return (value * value + 1) * value + (value >>> 3);
    }

    static void calling() {
        long value = sink;
        for (int i = 0; i < 200_000; i++) {
            value = leaf(value);
        }
        sink = value;
    }

    /** It is kept from being compiled, as is its callee. */
    static void interpreting() {
        for (int i = 0; i < 200; i++) {
            sink = interpretedCallee(sink);
        }
    }

    static long interpretedCallee(long value) {
        for (int i = 0; i < 500; i++) {
            value = value * 31 + i;
        }
        return value;
    }

    static void copying() {
        for (int i = 0; i < 500; i++) {
            System.arraycopy(FROM, 0, TO, 0, FROM.length);
        }
    }

    static void deflating() {
        Deflater deflater = new Deflater();
        deflater.setInput(NOISE);
        deflater.finish();
        deflater.deflate(new byte[2 * NOISE.length]);
        deflater.end();
    }

    static void spend(String name, int milliseconds, Runnable work) {
        long start = THREADS.getCurrentThreadCpuTime();
        long spent;
        do {
            work.run();
            spent = THREADS.getCurrentThreadCpuTime() - start;
        } while (spent < milliseconds * 1_000_000L);
        System.out.println(name + " " + spent);
    }

    public static void main(String[] arguments) throws InterruptedException {
        new Random(1).nextBytes(NOISE);
        Thread other = new Thread(() -> spend("calling", 900, Shares::calling));
        other.start();
        spend("inlining", 1500, Shares::inlining);
        Thread.sleep(500);
        spend("interpreting", 600, Shares::interpreting);
        spend("copying", 300, Shares::copying);
        spend("deflating", 700, Shares::deflating);
        other.join();
    }
}
