// flags: -Xmx64m
// modes: default

import static support.Check.*;

/** Ten gigabytes of garbage in a small heap. Some of it lives long enough to be promoted first. */
public class Garbage {
    public static void main(String[] args) {
        long[][] recent = new long[64][];
        long[][] lingering = new long[4096][];
        long sum = 0;
        int count = 0;
        for (long bytes = 0; bytes < 10L << 30; count++) {
            long[] block = new long[64 + count % 512];
            block[block.length - 1] = count;
            bytes += 8 * block.length;
            long[][] home = count % 101 == 0 ? lingering : recent;
            long[] evicted = home[count % home.length];
            home[count % home.length] = block;
            if (evicted != null) sum += evicted[0] + evicted[evicted.length - 1];
        }
        show(count, sum);
    }
}
