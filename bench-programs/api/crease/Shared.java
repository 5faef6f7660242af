package crease;

/**
 * A state that several threads use. As in JMH, the first to reach a fixture runs it, and the others wait for that.
 * Callers hold its monitor, through the fixture too.
 */
public final class Shared {
    public Object state;

    // Whether each level has been set up since it was last torn down.
    private boolean inTrial;
    private boolean inIteration;
    private boolean inInvocation;

    Shared() {}

    public boolean isDueBeforeTrial() {
        boolean isDue = !inTrial;
        inTrial = true;
        return isDue;
    }

    public boolean isDueAfterTrial() {
        boolean isDue = inTrial;
        inTrial = false;
        return isDue;
    }

    public boolean isDueBeforeIteration() {
        boolean isDue = !inIteration;
        inIteration = true;
        return isDue;
    }

    public boolean isDueAfterIteration() {
        boolean isDue = inIteration;
        inIteration = false;
        return isDue;
    }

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
