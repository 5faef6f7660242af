import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.reflect.Array;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Fills the heap in the way that its argument names. */
public class Heaps {
    static final int MIB = 1 << 20;
    static volatile Object sink;

    /** Sixteen bytes. */
    record Node(int value, Node next) {}

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "garbage" -> makeGarbage(200);
            case "live" -> System.out.println(sum(lists(40)));
            case "nearly-full" -> {
                Node[] live = lists(60);
                makeGarbage(400);
                System.out.println(sum(live));
            }
            case "build" -> build();
            case "shrink" -> shrink();
            case "huge" -> huge();
            case "max" -> System.out.println(Runtime.getRuntime().maxMemory() / MIB);
            default -> throw new IllegalArgumentException(args[0]);
        }
    }

    static void makeGarbage(int mebibytes) {
        for (int i = 0; i < mebibytes * 1024; i++) sink = new byte[1008];
    }

    static Node[] lists(int mebibytes) {
        Node[] lists = new Node[mebibytes * 64];
        for (int list = 0; list < lists.length; list++) {
            for (int i = 0; i < 1024; i++) lists[list] = new Node(i, lists[list]);
        }
        return lists;
    }

    static long sum(Node[] lists) {
        long sum = 0;
        for (Node list : lists) {
            for (Node node = list; node != null; node = node.next()) sum += node.value();
        }
        return sum;
    }

    /** Two threads build 320 MiB, which then come to hold young objects. */
    static void build() {
        Object[][][] chunks = new Object[200][][];
        long bornOld = IntStream.range(0, chunks.length).parallel().filter(i -> {
            long collections = collections();
            long old = oldBytes();
            chunks[i] = chunk();
            return oldBytes() - old > MIB && collections() == collections;
        }).count();
        System.out.println("made old at once " + (bornOld > 0));

        for (int round = 0; round < 3; round++) {
            makeGarbage(80);
            for (Object[][] chunk : chunks) {
                for (int i = round; i < chunk.length; i += 101) chunk[i][chunk[i].length - 1] = new Node(i, null);
            }
        }
        makeGarbage(150);
        long sum = 0;
        for (Object[][] chunk : chunks) {
            for (Object[] row : chunk) sum += row[row.length - 1] instanceof Node node ? node.value() : 0;
        }
        System.out.println(sum);
    }

    /** Rows of many lengths, so that buffers end in gaps of many sizes. */
    static Object[][] chunk() {
        Object[][] rows = new Object[4000][];
        Arrays.setAll(rows, i -> new Object[1 + i % (i % 20 == 0 ? 1500 : 130)]);
        return rows;
    }

    static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream().mapToLong(GarbageCollectorMXBean::getCollectionCount).sum();
    }

    static long oldBytes() {
        MemoryPoolMXBean old = ManagementFactory.getMemoryPoolMXBeans().stream().filter(pool -> pool.getName().contains("Old")).findFirst().get();
        return old.getUsage().getUsed();
    }

    static void shrink() throws Exception {
        long before = residentMebibytes();
        byte[][] held = new byte[400 * 256][];
        Arrays.setAll(held, i -> new byte[4080]);
        sink = held;
        held = null;
        System.out.println("grew " + (residentMebibytes() - before > 350));
        sink = null;
        System.gc();
        System.out.println("shrank " + (residentMebibytes() - before < 64));
    }

    static long residentMebibytes() throws Exception {
        return Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]) * 4096 / MIB;
    }

    /** Keeps 6 GiB alive while it moves, with one array whose offsets do not fit 32 bits. */
    static void huge() {
        sink = lists(8);
        long[] numbers = new long[600_000_000];
        for (int i = 0; i < numbers.length; i++) numbers[i] = i;
        Object[][] rest = new Object[1600][];
        for (int i = 0; i < rest.length; i++) rest[i] = new Object[] {new byte[MIB], new Node(i, null)};
        sink = null;
        System.gc();
        makeGarbage(100);

        int last = numbers.length - 1;
        System.arraycopy(numbers, last - 1, numbers, last - 3, 2);
        Array.setLong(numbers, last, -7);
        Arrays.fill(numbers, last - 5, last - 3, 9);
        System.out.println(Arrays.toString(Arrays.copyOfRange(numbers, last - 6, last + 1)) + Array.get(numbers, last - 1));
        long sum = 0;
        for (long number : numbers) sum += number;
        System.out.println(sum);
        System.out.println(Arrays.stream(rest).mapToInt(pair -> ((Node) pair[1]).value()).sum());
        System.out.println((Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory()) >> 30);
    }
}
