import static support.Check.*;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.zip.CRC32;

/** The VM reads long arrays in parts. Nothing may be missed where two parts meet. */
public class LongArrays {
    static final int LENGTH = 4500;

    static int find(String text, String word, int from) {
        return text.indexOf(word, from);
    }

    static void searches() {
        // The first letter is everywhere, so that the quick tries fail.
        String filler = "a".repeat(LENGTH);
        for (int wordLength : new int[] {2, 40, 512, 513}) {
            String word = "ab" + "c".repeat(wordLength - 2);
            for (int at = 0; at < LENGTH; at += wordLength == 2 ? 1 : 13) {
                String text = filler.substring(0, at) + word + filler.substring(at);
                mix(find(text, word, at % 3));
                mix(find(text.substring(0, at + wordLength - 1), word, 0));
            }
            report("a word of " + wordLength);
        }
    }

    static void asciiAndMismatches() {
        byte[] plain = "x".repeat(100).getBytes(StandardCharsets.ISO_8859_1);
        for (int n = 0; n < HOT; n++) {
            byte[] marked = Arrays.copyOf(plain, n % 97 + 1);
            marked[n / 7 % marked.length] = (byte) 0xe9;
            mix(new String(marked, StandardCharsets.US_ASCII));
            mix(Arrays.mismatch(plain, marked));
        }
        report("the first other byte");
    }

    static void checksums() {
        byte[] data = new byte[20_000];
        for (int i = 0; i < data.length; i++) data[i] = (byte) (i * i >> 3);
        CRC32 crc = new CRC32();
        for (int n = 0; n < HOT; n++) {
            crc.update(data, n % 5, n % 10 == 0 ? 8191 * (n % 3) + n % 7 : 3);
            mix(crc.getValue());
        }
        report("CRC-32");
    }

    static void swappedCopies() {
        ByteBuffer buffer = ByteBuffer.allocateDirect(200).order(ByteOrder.BIG_ENDIAN);
        for (int i = 0; i < 200; i++) buffer.put(i, (byte) (i * 7));
        buffer.position(1);
        short[] shorts = new short[20];
        int[] ints = new int[20];
        long[] longs = new long[20];
        buffer.asShortBuffer().get(shorts);
        buffer.asIntBuffer().get(ints);
        buffer.asLongBuffer().get(longs);
        show(Arrays.hashCode(shorts), Arrays.hashCode(ints), Arrays.hashCode(longs));
    }

    public static void main(String[] args) {
        searches();
        asciiAndMismatches();
        checksums();
        swappedCopies();
    }
}
