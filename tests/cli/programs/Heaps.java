import java.lang.reflect.Array;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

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
