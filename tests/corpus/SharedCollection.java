// modes: default eager
// flags: -Xmx256m -XX:ParallelGCThreads=5
// variants: -XX:HeapBaseMinAddress=4000m

import static support.Check.*;

import java.lang.ref.WeakReference;
import java.util.Random;

/**
 * Graphs that are large enough for several threads to collect, and in which they meet at the same objects. In the
 * variant the heap outgrows the low 4 GiB, under compiled frames of two threads.
 */
public class SharedCollection {
    static final int NODES = 400_000;
    static final int ROUNDS = 6;

    static final class Node {
        final int id;
        Node left;
        Node right;
        Object payload;

        Node(int id) { this.id = id; }
    }

    /** Replaces nodes at random, so that old objects come to point to young ones, and gaps open everywhere. */
    static long churn(long seed) {
        Random random = new Random(seed);
        Node[] nodes = new Node[NODES];
        int[] hashes = new int[NODES];
        WeakReference<?>[] weak = new WeakReference<?>[NODES / 16];
        for (int i = 0; i < NODES; i++) nodes[i] = new Node(i);
        long digest = 0;
        for (int round = 0; round < ROUNDS; round++) {
            for (int i = round % 3; i < NODES; i += 3) {
                nodes[i].left = nodes[i].right = null;
                Node node = nodes[i] = new Node(round * NODES + i);
                node.left = nodes[random.nextInt(NODES)];
                node.right = nodes[random.nextInt(64)];
                nodes[random.nextInt(NODES)].payload = payload(random, node, nodes);
                hashes[i] = i % 5 == 0 ? node.hashCode() : 0;
                if (i % 16 == 0) weak[i / 16] = new WeakReference<>(node);
            }
            if (round % 2 == 1) System.gc();
            for (int i = 0; i < NODES; i++) {
                Node node = nodes[i];
                if (hashes[i] != 0 && hashes[i] != node.hashCode()) throw new AssertionError("hash of " + i);
                if (i % 16 == 0 && weak[i / 16] != null && weak[i / 16].get() != node) throw new AssertionError("referent " + i);
                digest = combine(digest, node.id + idOf(node.left) + 3L * idOf(node.right) + weigh(node.payload));
            }
        }
        return digest;
    }

    /** Now and then an array that spans several of the pieces in which the heap is compacted. */
    static Object payload(Random random, Node node, Node[] nodes) {
        int length = random.nextInt(20_000) == 0 ? 40_000 + random.nextInt(50_000) : random.nextInt(9);
        if (random.nextBoolean()) {
            long[] numbers = new long[length];
            for (int i = 0; i < length; i++) numbers[i] = node.id + i;
            return numbers;
        }
        Node[] some = new Node[length];
        for (int i = 0; i < length; i += 1 + i / 4) some[i] = i % 2 == 0 ? node : nodes[i];
        return some;
    }

    static long weigh(Object payload) {
        long sum = 0;
        if (payload instanceof long[] numbers) {
            for (long number : numbers) sum = 31 * sum + number;
        } else if (payload instanceof Node[] nodes) {
            for (Node node : nodes) sum = 31 * sum + idOf(node);
        }
        return sum;
    }

    static int idOf(Node node) { return node == null ? -1 : node.id; }

    public static void main(String[] args) throws InterruptedException {
        long[] other = new long[1];
        Thread thread = new Thread(() -> other[0] = churn(2));
        thread.start();
        long own = churn(1);
        thread.join();
        show(own, other[0]);
    }
}
