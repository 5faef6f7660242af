import static support.Check.*;

/** The messages of the exceptions that the VM raises, from cold code and from hot. */
public class ExceptionMessages {
    static class Apple {}
    static class Pear {}

    static final int CASES = 19;
    static Object sink;

    /** Fails in the way chosen, unless {@code bad} is zero. */
    static void provoke(int which, int bad) {
        int[] ints = new int[3];
        Object[] strings = new String[2];
        Object apple = new Apple();
        switch (which) {
            case 0 -> sink = 1 / (1 - bad);
            case 1 -> sink = 1L % (1 - bad);
            case 2 -> sink = ints[3 * bad];
            case 3 -> strings[-bad] = null;
            case 4 -> sink = new long[-5 * bad];
            case 5 -> sink = new String[1][-2 * bad];
            case 6 -> strings[0] = bad == 0 ? "text" : apple;
            case 7 -> strings[0] = bad == 0 ? "text" : ints;
            case 8 -> sink = (Pear) (bad == 0 ? null : apple);
            case 9 -> sink = (String) (bad == 0 ? "text" : apple);
            case 10 -> sink = (Integer) (bad == 0 ? (Object) 1 : "text");
            case 11 -> sink = (Runnable) (bad == 0 ? null : (Object) ints);
            case 12 -> sink = (Integer[]) (bad == 0 ? null : strings);
            case 13 -> sink = Pear.class.cast(bad == 0 ? null : apple);
            case 14 -> System.arraycopy(ints, bad, ints, 0, 3);
            case 15 -> System.arraycopy(strings, 0, strings, -bad, 1);
            case 16 -> System.arraycopy(ints, 0, ints, 0, -bad);
            case 17 -> System.arraycopy(ints, 0, bad == 0 ? ints : LONGS, 0, 1);
            default -> sink = "text".charAt(4 * bad);
        }
    }

    static String outcome(int which) {
        try {
            provoke(which, 1);
            return "no exception";
        } catch (RuntimeException e) {
            return e.toString();
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < HOT; i++) provoke(i % CASES, 0);
        for (int which = 0; which < CASES; which++) show(outcome(which));
        for (int i = 0; i < HOT; i++) mix(outcome(i % CASES));
        report("hot");
    }
}
