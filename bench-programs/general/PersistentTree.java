import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** Allocation: inserts into an immutable search tree, which copies the path to each new leaf. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@State(Scope.Thread)
public class PersistentTree {
    private record Node(Node left, int key, Node right) {}

    private final int[] keys = new Random(1).ints(1000).toArray();

    @Benchmark
    public long build() {
        Node root = null;
        for (int key : keys) {
            root = insert(root, key);
        }
        return weigh(root, 1);
    }

    private static Node insert(Node node, int key) {
        if (node == null) {
            return new Node(null, key, null);
        }
        if (key < node.key()) {
            return new Node(insert(node.left(), key), node.key(), node.right());
        }
        return new Node(node.left(), node.key(), insert(node.right(), key));
    }

    private static long weigh(Node node, int depth) {
        if (node == null) {
            return 0;
        }
        return (long) node.key() * depth + weigh(node.left(), depth + 1) + weigh(node.right(), depth + 1);
    }
}
