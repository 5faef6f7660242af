import static support.Check.*;

/** Handlers, {@code finally} and unwinding, first on the quiet path and then on every other. */
public class Exceptions {
    static class Failure extends Exception {
        final int code;

        Failure(int code) {
            super(null, null, true, false);
            this.code = code;
        }
    }

    static class Worse extends Failure {
        Worse() { super(-1); }
    }

    static class Resource implements AutoCloseable {
        final int mode;

        Resource(int mode) { this.mode = mode; }
        @Override public void close() throws Failure { raise(mode); }
    }

    static int trail;

    static int raise(int mode) throws Failure {
        trail = trail * 7 + mode;
        switch (mode) {
            case 1: throw new Failure(trail);
            case 2: throw new Worse();
            case 3: throw new IllegalStateException();
            case 4: throw null;
            default: return 5;
        }
    }

    static int nested(int first, int second) throws Failure {
        int local = 1;
        try {
            try {
                local += 10 + raise(first);
            } catch (Worse e) {
                local += 100 + raise(second);
            } finally {
                local *= 3;
            }
            return local + raise(second);
        } catch (Failure | IllegalStateException e) {
            if (first == second) throw e;
            return -local;
        } finally {
            trail += local;
        }
    }

    static int overridden(int first, int second) throws Failure {
        for (int i = 0; i < 3; i++) {
            try {
                return raise(first) + i;
            } finally {
                if (second > i) continue;
                if (first != 0) return 100 + i;
            }
        }
        return -1;
    }

    static int resources(int first, int second) throws Failure {
        try (Resource outer = new Resource(first); Resource inner = new Resource(second)) {
            return raise(first & second);
        }
    }

    static long unwind(int depth, int mode) throws Failure {
        long kept = (long) depth << 35;
        try {
            return depth == 0 ? raise(mode) : unwind(depth - 1, mode) + 1;
        } catch (Worse e) {
            if (depth < 4) throw e;
            return kept;
        }
    }

    static void attempt(int which, int first, int second) {
        try {
            mix(switch (which) {
                case 0 -> nested(first, second);
                case 1 -> overridden(first, second);
                case 2 -> resources(first, second);
                default -> unwind(first + 2, second);
            });
        } catch (Failure e) {
            mix(e.code + e.getSuppressed().length);
        } catch (RuntimeException e) {
            mix(kind(e));
        }
        mix(trail);
    }

    public static void main(String[] args) {
        String[] labels = {"nested", "finally overrides", "resources", "unwinding"};
        for (int which = 0; which < labels.length; which++) {
            for (int i = 0; i < HOT; i++) attempt(which, 0, 0);
            for (int i = 0; i < HOT; i++) attempt(which, i % 5, i / 5 % 5);
            report(labels[which]);
        }
    }
}
