package crease;

/**
 * A state that several threads use. As in JMH, the first to reach a fixture runs it, and the others wait for that.
 * Callers hold its monitor, through the fixture too.
 */
public final class Shared {
    public Object state;

    private final Turn trial = new Turn();
    private final Turn iteration = new Turn();
    private final Turn invocation = new Turn();

    Shared() {}

    public boolean isDueBeforeTrial() {
        return trial.open();
    }

    public boolean isDueAfterTrial() {
        return trial.close();
    }

    public boolean isDueBeforeIteration() {
        return iteration.open();
    }

    public boolean isDueAfterIteration() {
        return iteration.close();
    }

    public boolean isDueBeforeInvocation() {
        return invocation.open();
    }

    public boolean isDueAfterInvocation() {
        return invocation.close();
    }

    /** The set-ups and tear-downs of one level take turns. */
    private static final class Turn {
        private boolean isOpen;

        boolean open() {
            boolean isDue = !isOpen;
            isOpen = true;
            return isDue;
        }

        boolean close() {
            boolean isDue = isOpen;
            isOpen = false;
            return isDue;
        }
    }
}
