/**
 * Keeps a given number of megabytes alive in linked lists, and replaces them all several times over, so that both
 * generations are collected at that size.
 */
public class LiveData {
    private static final int NODES_PER_LIST = 1024;
    private static final int LISTS_PER_MEGABYTE = 64;
    private static final int ROUNDS = 4;

    /** Sixteen bytes on Crease. */
    private record Node(int value, Node next) {}

    public static void main(String[] args) {
        Node[] lists = new Node[Integer.parseInt(args[0]) * LISTS_PER_MEGABYTE];
        for (int round = 0; round < ROUNDS; round++) {
            for (int list = 0; list < lists.length; list++) {
                lists[list] = listFrom(round + list);
            }
        }
        long sum = 0;
        for (Node list : lists) {
            for (Node node = list; node != null; node = node.next()) {
                sum += node.value();
            }
        }
        System.out.println(sum);
    }

    private static Node listFrom(int first) {
        Node list = null;
        for (int i = 0; i < NODES_PER_LIST; i++) {
            list = new Node(first + i, list);
        }
        return list;
    }
}
