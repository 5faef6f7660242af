// flags: -Xmx48m
// gcstress: 20000

import static support.Check.*;

/** Object graphs that must survive being moved: old-to-young pointers, long lists, big arrays, roots in frames. */
public class HeapGraphs {
    static class Node {
        byte tag;
        Node left;
        long value;
        Node right;

        Node(long value, Node left, Node right) {
            this.value = value;
            this.left = left;
            this.right = right;
        }
    }

    static class Wider extends Node {
        short extra = -2;
        final int[] data = {3};

        Wider(long value) { super(value, null, null); }
    }

    static Node root;

    static Node tree(int depth) {
        return depth == 0 ? new Wider(1) : new Node(depth, tree(depth - 1), tree(depth - 1));
    }

    static long sum(Node node) {
        if (node instanceof Wider wider) return wider.value * wider.extra * wider.data[0];
        return node == null ? 0 : node.value + 3 * sum(node.left) + sum(node.right);
    }

    /** Each kind of store is the only path from an old object to a young one. */
    static void oldToYoung() {
        Node[] old = new Node[HOT], stored = new Node[100_000], copied = new Node[HOT];
        for (int i = 0; i < HOT; i++) old[i] = new Node(i, null, null);
        System.gc();
        for (int round = 0; round < 3; round++) {
            for (int i = 0; i < HOT; i++) {
                old[i].right = new Wider(i + round);
                stored[i * 33] = new Wider(i - round);
                System.arraycopy(new Node[] {new Wider(i * round)}, 0, copied, i, 1);
            }
            root = new Wider(round);
            Node[] cloned = stored.clone();
            churn();
            for (int i = 0; i < HOT; i++) mix(sum(old[i]) + sum(stored[i * 33]) + sum(copied[i]) + sum(cloned[i * 33]));
            mix(sum(root));
        }
    }

    static void longList() {
        Node head = null;
        for (int i = 0; i < 200_000; i++) head = new Node(i, head, null);
        churn();
        for (Node node = head; node != null && node.left != null; node = node.left) node.left = node.left.left;
        System.gc();
        for (Node node = head; node != null; node = node.left) mix(node.value);
    }

    static void bigArrays() {
        long[] previous = {0};
        for (int i = 1; i <= 20; i++) {
            long[] big = new long[700_000 + i];
            mix(big[big.length - 1] + big[i] + previous[previous.length - 1]);
            java.util.Arrays.fill(big, big.length - 100, big.length, i);
            previous = big;
        }
    }

    /** The only references are in locals and part-built expressions of waiting frames. */
    static long inFrames(int depth, boolean collect) {
        Node mine = new Wider(depth);
        long looksLikeAnAddress = 0x20000008L + depth * 8;
        if (depth == 0 && collect) churn();
        return depth == 0 ? 0 : sum(new Node(1, new Wider(2), new Wider(inFrames(depth - 1, collect)))) + sum(mine)
                + looksLikeAnAddress;
    }

    public static void main(String[] args) {
        Node kept = tree(12);
        oldToYoung();
        report("old to young");
        longList();
        report("long list");
        bigArrays();
        report("big arrays");
        for (int i = 0; i < HOT; i++) mix(inFrames(5, i % 1000 == 0));
        report("frames");
        show(sum(kept));
    }
}
