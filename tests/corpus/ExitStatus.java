// status: 42

import static support.Check.*;

/** {@code System.exit} from hot code runs the shutdown hooks, skips {@code finally}, and waits for no thread. */
public class ExitStatus {
    static void step(int i) {
        if (i == HOT) System.exit(42);
    }

    public static void main(String[] args) {
        Runtime.getRuntime().addShutdownHook(new Thread() {
            @Override public void run() {
                show("hook");
            }
        });
        new Thread() {
            @Override public void run() {
                while (true) Thread.onSpinWait();
            }
        }.start();
        try {
            for (int i = 0; ; i++) step(i);
        } finally {
            show("finally");
        }
    }
}
