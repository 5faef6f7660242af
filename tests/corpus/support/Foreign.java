package support;

/** A superclass in another package than the programs'. */
public class Foreign {
    protected int inherited = 5;

    int local() {
        return 1;
    }

    protected int guarded() {
        return 2;
    }

    public static int callLocal(Foreign foreign) {
        return foreign.local();
    }

    public static int callGuarded(Foreign foreign) {
        return foreign.guarded();
    }

    /** Makes the package-private method public, so that other packages can override it through this class. */
    public static class Opened extends Foreign {
        @Override
        public int local() {
            return 3;
        }
    }
}
