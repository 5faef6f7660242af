// modes: default eager gcstress-eager
// gcstress: 20000
import static support.Check.*;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.Random;
import java.util.zip.Adler32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;

/** The checksums, digests and Base64 that compiled code leaves to the VM, against the library's own code. */
public class Checksums {
    static final Random RANDOM = new Random(1);
    static final ByteBuffer DIRECT = ByteBuffer.allocateDirect(20_000);

    static byte[] bytes(int count) {
        byte[] bytes = new byte[count];
        RANDOM.nextBytes(bytes);
        if (RANDOM.nextInt(5) == 0) Arrays.fill(bytes, (byte) -1);
        return bytes;
    }

    static void sum(Checksum checksum, byte[] bytes) {
        int from = RANDOM.nextInt(Math.min(bytes.length, 9) + 1);
        checksum.update(bytes, from, bytes.length - from);
        checksum.update(RANDOM.nextInt());
        checksum.update(DIRECT.clear().put(bytes).flip().position(from));
        mix(checksum.getValue());
    }

    static void code(Base64.Encoder encoder, Base64.Decoder decoder, byte[] bytes) {
        byte[] text = encoder.encode(bytes);
        mix(Arrays.hashCode(text));
        mix(Arrays.equals(bytes, decoder.decode(text)));
        if (text.length == 0) return;
        text[RANDOM.nextInt(text.length)] = (byte) (RANDOM.nextInt(4) == 0 ? '=' : RANDOM.nextInt());
        byte[] target = new byte[bytes.length + 40];
        try {
            mix(decoder.decode(text, target));
            mix(Arrays.hashCode(target));
        } catch (IllegalArgumentException e) {
            mix(e.getMessage());
        }
    }

    public static void main(String[] args) throws Exception {
        for (int n = 0; n < HOT; n++) {
            byte[] bytes = bytes(n % 200 == 199 ? 6 * n : n % 300);
            sum(new CRC32C(), bytes);
            sum(new Adler32(), bytes);
        }
        report("checksums");
        for (String name : new String[] {"MD5", "SHA-224", "SHA-384", "SHA3-256", "SHA3-512"}) {
            MessageDigest digest = MessageDigest.getInstance(name);
            for (int n = 0; n < 500; n++) {
                digest.update(bytes(n + 3), n % 4, n);
                if (n % 3 == 0) mix(Arrays.hashCode(digest.digest()));
            }
            report(name);
        }
        for (int n = 0; n < HOT; n++) {
            byte[] bytes = bytes(n % 211);
            switch (n % 3) {
                case 0 -> code(Base64.getEncoder(), Base64.getDecoder(), bytes);
                case 1 -> code(Base64.getUrlEncoder().withoutPadding(), Base64.getUrlDecoder(), bytes);
                default -> code(Base64.getMimeEncoder(), Base64.getMimeDecoder(), bytes);
            }
        }
        report("Base64");
    }
}
