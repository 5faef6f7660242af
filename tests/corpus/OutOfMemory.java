// flags: -Xmx32m

import static support.Check.*;

/** A full heap is an ordinary exception, and the heap is whole afterwards. */
public class OutOfMemory {
    static final class Link {
        final Link next;
        final long[] payload;

        Link(Link next, int size) {
            this.next = next;
            payload = new long[size];
            payload[size - 1] = size;
        }
    }

    static Link chain;
    static Object sink;

    static void fill(int size) {
        try {
            while (true) chain = new Link(chain, size);
        } catch (OutOfMemoryError e) {
            long bytes = 0;
            for (; chain != null; chain = chain.next) bytes += 8 * chain.payload[size - 1];
            show(e, "after a third of the heap:", bytes > (32 << 20) / 3, "within it:", bytes < 32 << 20);
        }
    }

    static String allocate(int which, int length) {
        try {
            sink = switch (which) {
                case 0 -> new byte[length];
                case 1 -> new long[length];
                case 2 -> new Object[length];
                default -> new int[length / 1024][length / 1024];
            };
            return "allocated";
        } catch (OutOfMemoryError e) {
            return kind(e);
        }
    }

    public static void main(String[] args) {
        fill(100);
        fill(100_000);
        fill(100);
        for (int i = 0; i < HOT; i++) allocate(i % 4, 10);
        for (int which = 0; which < 4; which++) {
            show(allocate(which, 1 << 26), allocate(which, 1 << 29), allocate(which, Integer.MAX_VALUE),
                    allocate(which, 1 << 19));
        }
    }
}
