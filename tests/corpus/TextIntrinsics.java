// modes: default eager gcstress-eager
// gcstress: 20000
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static support.Check.*;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.Random;

/** Searching, comparing and coding text of every width and length, against the library's own code. */
public class TextIntrinsics {
    static final Random RANDOM = new Random(1);
    static final Charset[] CHARSETS = {UTF_8, ISO_8859_1, US_ASCII};
    /** Some share a byte with `a`, so that a search by bytes would go wrong. */
    static final String ODD_LETTERS = "c\0\u007f\u0080\u00e1\u00ff\u0100\u0161\u6100\u6161\u8000\uffff";

    static char oddLetter() {
        return ODD_LETTERS.charAt(RANDOM.nextInt(ODD_LETTERS.length()));
    }

    /** Of few letters, so that near matches are many. */
    static String text(int length) {
        char[] letters = new char[length];
        for (int i = 0; i < length; i++) letters[i] = RANDOM.nextInt(5) == 0 ? 'b' : 'a';
        for (int odd = RANDOM.nextInt(3); odd > 0 && length > 0; odd--) letters[RANDOM.nextInt(length)] = oddLetter();
        return new String(letters);
    }

    static void search(String text) {
        int start = RANDOM.nextInt(text.length() + 1);
        String part = text.substring(start, start + RANDOM.nextInt(Math.min(text.length() - start, 40) + 1));
        int from = RANDOM.nextInt(text.length() + 4) - 2;
        mix(text.indexOf(part));
        mix(text.indexOf(part, from));
        mix(text.indexOf(part + oddLetter()));
        mix(text.indexOf(text(RANDOM.nextInt(6)), from));
        mix(text.indexOf(oddLetter()));
        mix(text.indexOf('b', from));
        mix(new StringBuilder(text).append("xyz").delete(start, text.length() + 3).indexOf(part));
    }

    static void compare(String text) {
        String other = text.substring(0, RANDOM.nextInt(text.length() + 1)) + text(RANDOM.nextInt(3));
        mix(text.compareTo(other));
        mix(other.compareTo(text));
        mix(text.equals(other));
        mix(other.hashCode());
        mix(Arrays.mismatch(text.toCharArray(), other.toCharArray()));
    }

    static void code(String text, Charset charset) {
        byte[] bytes = text.getBytes(charset);
        mix(Arrays.hashCode(bytes));
        int from = RANDOM.nextInt(bytes.length + 1);
        mix(new String(bytes, from, bytes.length - from, charset));
        mix(charset.decode(ByteBuffer.wrap(bytes).position(from)).toString());
        ByteBuffer room = ByteBuffer.allocate(RANDOM.nextInt(bytes.length + 9));
        mix(charset.newEncoder().encode(CharBuffer.wrap(text.toCharArray()), room, true).toString());
        mix(room.flip().hashCode());
    }

    static void widen(String text) {
        int from = RANDOM.nextInt(text.length() + 1);
        char[] letters = new char[text.length() + 8];
        text.getChars(from, text.length(), letters, 3);
        mix(Arrays.hashCode(letters));
        mix(new String(letters, 2, text.length()));
        mix(new StringBuilder("\u4e16").append(text).deleteCharAt(0).toString());
    }

    public static void main(String[] args) {
        for (int n = 0; n < 2 * HOT; n++) search(text(n % 140));
        report("searches");
        for (int n = 0; n < 2 * HOT; n++) compare(text(n % 140));
        report("comparisons");
        for (int n = 0; n < 2 * HOT; n++) code(text(n % 140), CHARSETS[n % 3]);
        report("codings");
        for (int n = 0; n < 2 * HOT; n++) widen(text(n % 140));
        report("widths");
    }
}
