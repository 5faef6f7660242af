package crease;

/** Initialises the named class, so that {@code crease dump} can compile a method that nothing runs. */
public final class Initialise {
    private Initialise() {}

    public static void main(String[] args) throws ClassNotFoundException {
        Class.forName(args[0]);
    }
}
