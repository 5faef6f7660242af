import static support.Check.*;

/** String concatenation, which javac compiles to {@code invokedynamic}, and formatting. */
public class Concatenation {
    static String everyType(int i, Object object) {
        return "<" + (i % 2 == 0) + (byte) i + (char) ('a' + i % 26) + i * 0x100000001L + object + i / 4f + ">";
    }

    public static void main(String[] args) {
        Object silent = new Object() {
            @Override public String toString() { return null; }
        };
        System.out.println(everyType(200, null) + everyType(-0, silent));
        for (int i = 0; i < HOT; i++) mix(everyType(i, i < HOT - 10 ? "latin" : "€"));
        report("every type");

        // The two characters that mark arguments and constants in a concatenation's recipe.
        mix("\u0001" + args.length + "\u0002");
        String grown = "";
        for (int i = 0; i < 200; i++) grown += i;
        mix(grown);
        report("recipes");

        System.out.println(String.format(java.util.Locale.ROOT, "%5d|%-6s|%08.3f|%x|%b|%c", 42, "ab", Math.PI, -1L,
                null, 'z'));
    }
}
