package crease;

/** Thrown by a part of JMH's API that is there only so that sources compile. */
public final class Unsupported extends UnsupportedOperationException {
    private static final long serialVersionUID = 1;

    public Unsupported(String part) {
        super(new StringBuilder("JMH's ").append(part).append(" is not supported: give this source to `crease bench`, ")
            .append("or put JMH's own jar on the class path").toString());
    }
}
