// flags: -Xmx32m

import static support.Check.*;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Literals, interning, and both of a string's encodings. */
public class Strings {
    static class Elsewhere {
        static String same() { return "shared"; }
    }

    static final String[] LITERALS = {"", "plain", "café", "\0nul", "€uro", "😀 pair", "\ud800 lone \udc00", "\uffff"};

    static void operations(String text, String other) {
        mix(text.length()); mix(text.equals(other)); mix(text.compareTo(other)); mix(text.indexOf('a'));
        mix(text.concat(other).indexOf(other)); mix(text.replace('a', '€')); mix(text.substring(text.length() / 2));
        mix(text.codePointCount(0, text.length())); mix(new StringBuilder(text).append(other).reverse().toString());
    }

    public static void main(String[] args) {
        for (String literal : LITERALS) {
            for (char unit : literal.toCharArray()) mix(unit);
            show(Arrays.toString(literal.getBytes(StandardCharsets.UTF_8)), new String(literal).intern() == literal);
        }
        report("literals");
        int n = LITERALS.length;
        for (int i = 0; i < HOT; i++) operations(LITERALS[i % n], LITERALS[i / n % n]);
        report("operations");

        String built = new StringBuilder("interned ").append("first").toString();
        show("identity", "shared" == Elsewhere.same(), built.intern() == built, new String(built).intern() == built);
        String[] interned = new String[HOT];
        for (int i = 0; i < HOT; i++) {
            String text = Integer.toString(i * 7919, 36).intern();
            if (i % 2 == 0) interned[i] = text;
        }
        churn();
        System.gc();
        int same = 0;
        for (int i = 0; i < HOT; i++) same += Integer.toString(i * 7919, 36).intern() == interned[i] ? 1 : 0;
        show("interned across collections", same);
    }
}
