package crease;

/**
 * A state that several threads use. The first to arrive sets it up and the last to leave tears it down. Callers hold
 * its monitor, through the fixture too.
 */
public final class Shared {
    public Object state;

    private int inTrial;
    private int inIteration;
    private boolean inInvocation;

    Shared() {}

    public boolean isDueBeforeTrial() {
        return inTrial++ == 0;
    }

    public boolean isDueAfterTrial() {
        return --inTrial == 0;
    }

    public boolean isDueBeforeIteration() {
        return inIteration++ == 0;
    }

    public boolean isDueAfterIteration() {
        return --inIteration == 0;
    }

    /** Calls may overlap without end, so these two only take turns. */
    public boolean isDueBeforeInvocation() {
        boolean isDue = !inInvocation;
        inInvocation = true;
        return isDue;
    }

    public boolean isDueAfterInvocation() {
        boolean isDue = inInvocation;
        inInvocation = false;
        return isDue;
    }
}
