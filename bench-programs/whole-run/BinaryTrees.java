/**
 * Builds and drops many complete binary trees while one stays alive: a test of the collector, timed as a whole run.
 * The argument is the depth of the tree that stays, 18 by default.
 */
public class BinaryTrees {
    private static final int LEAST_DEPTH = 4;

    private record Tree(Tree left, Tree right) {
        static Tree ofDepth(int depth) {
            return depth == 0 ? new Tree(null, null) : new Tree(ofDepth(depth - 1), ofDepth(depth - 1));
        }

        int size() {
            return left == null ? 1 : 1 + left.size() + right.size();
        }
    }

    public static void main(String[] args) {
        int depth = args.length == 0 ? 18 : Integer.parseInt(args[0]);
        if (depth < LEAST_DEPTH || depth > 28) {
            throw new IllegalArgumentException("the depth must be from " + LEAST_DEPTH + " to 28, not " + depth);
        }
        System.out.println("one tree of depth " + (depth + 1) + ": " + Tree.ofDepth(depth + 1).size() + " nodes");

        Tree survivor = Tree.ofDepth(depth);
        for (int small = LEAST_DEPTH; small <= depth; small += 2) {
            int count = 1 << (depth - small + LEAST_DEPTH);
            long nodes = 0;
            for (int i = 0; i < count; i++) {
                nodes += Tree.ofDepth(small).size();
            }
            System.out.println(count + " trees of depth " + small + ": " + nodes + " nodes");
        }
        System.out.println("the surviving tree of depth " + depth + ": " + survivor.size() + " nodes");
    }
}
