import static support.Check.*;

/** Traces name each method and line, whether it was interpreted, compiled or inlined. */
public class StackTraces {
    static class Custom extends RuntimeException {
        Custom() { super("custom"); }
    }

    static class Node {
        int value;

        Node(int mode) {
            value = leaf(mode, this);
        }
    }

    static class Broken {
        static int value = leaf(1, null);
    }

    static int leaf(int mode, Node node) {
        if (mode == 1) throw new Custom();
        int sum = 10 / (mode - 2);
        sum += INTS[mode == 3 ? -1 : 0];
        sum += (mode == 4 ? null : node).value;
        sum += ((Node) (mode == 5 ? (Object) "text" : node)).value;
        sum += new int[mode == 6 ? -1 : 0].length;
        return sum;
    }

    static int middle(int mode) {
        return 1
                + new Node(mode).value;
    }

    static synchronized int top(int mode, int depth) {
        if (depth > 0) return top(mode, depth - 1);
        return middle(mode);
    }

    static String frames(Throwable thrown) {
        StringBuilder text = new StringBuilder(kind(thrown));
        for (StackTraceElement frame : thrown.getStackTrace()) {
            text.append(' ').append(frame.getMethodName()).append(':').append(frame.getLineNumber());
        }
        return text.toString();
    }

    static String trace(int mode) {
        try {
            top(mode, 2);
            return "none";
        } catch (RuntimeException e) {
            return frames(e);
        }
    }

    static int depth(int remaining) {
        return remaining == 0 ? new Throwable().getStackTrace().length : depth(remaining - 1);
    }

    public static void main(String[] args) {
        for (int i = 0; i < HOT; i++) trace(0);
        for (int mode = 1; mode <= 6; mode++) show(trace(mode));
        for (int i = 0; i < HOT / 2; i++) mix(trace(i % 7));
        report("hot");
        show("depth", depth(100), depth(1500));
        try {
            Broken.value++;
        } catch (ExceptionInInitializerError e) {
            e.addSuppressed(new Custom());
            e.printStackTrace(System.out);
        }
        for (StackTraceElement frame : Thread.currentThread().getStackTrace()) {
            show(frame.getModuleName(), frame.getClassName(), frame.getMethodName(), frame.getFileName());
        }
    }
}
