// modes: default eager gcstress-eager
// gcstress: 20000
import static support.Check.*;

import java.security.GeneralSecurityException;
import java.security.spec.AlgorithmParameterSpec;
import java.util.Arrays;
import java.util.Random;
import javax.crypto.Cipher;
import javax.crypto.spec.ChaCha20ParameterSpec;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** The ciphers that compiled code leaves to the VM, against the library's own code: any length, offset and split. */
public class Ciphers {
    static final Random RANDOM = new Random(1);
    static final int ROUNDS = 400;

    /** Mostly random. All ones make counters and sums carry. */
    static byte[] bytes(int count) {
        byte[] bytes = new byte[count];
        RANDOM.nextBytes(bytes);
        if (RANDOM.nextInt(4) == 0) Arrays.fill(bytes, RANDOM.nextInt(count + 1), count, (byte) -1);
        return bytes;
    }

    /** Feeds the input in two parts, from an odd place, and at times writes over it. */
    static byte[] apply(Cipher cipher, byte[] input) throws GeneralSecurityException {
        int from = RANDOM.nextInt(5);
        int to = RANDOM.nextInt(20);
        int split = RANDOM.nextInt(input.length + 1);
        byte[] source = new byte[input.length + 64];
        byte[] target = RANDOM.nextBoolean() ? source : new byte[source.length];
        System.arraycopy(input, 0, source, from, input.length);
        if (source == target && from != to) split = 0;
        int written = cipher.update(source, from, split, target, to);
        written += cipher.doFinal(source, from + split, input.length - split, target, to + written);
        return Arrays.copyOfRange(target, to, to + written);
    }

    static AlgorithmParameterSpec parameters(String name) {
        if (name.contains("ECB")) return null;
        if (name.contains("GCM")) return new GCMParameterSpec(128, bytes(RANDOM.nextBoolean() ? 12 : 21));
        if (name.equals("ChaCha20")) return new ChaCha20ParameterSpec(bytes(12), RANDOM.nextInt(1 << 30));
        byte[] start = bytes(name.contains("Poly") ? 12 : 16);
        // A counter that is nearly all ones carries in the middle of a text.
        start[start.length - 1] -= (byte) RANDOM.nextInt(40);
        return new IvParameterSpec(start);
    }

    static void roundTrip(String name, int length) throws GeneralSecurityException {
        boolean isAes = name.startsWith("AES");
        var key = new SecretKeySpec(bytes(isAes ? 16 + 8 * RANDOM.nextInt(3) : 32), isAes ? "AES" : "ChaCha20");
        AlgorithmParameterSpec parameters = parameters(name);
        byte[] extra = name.contains("GCM") || name.contains("Poly") ? bytes(RANDOM.nextInt(150)) : null;
        byte[] text = bytes(length);
        byte[] result = text;
        for (int mode : new int[] {Cipher.ENCRYPT_MODE, Cipher.DECRYPT_MODE}) {
            Cipher cipher = Cipher.getInstance(name);
            cipher.init(mode, key, parameters);
            if (extra != null) cipher.updateAAD(extra);
            result = apply(cipher, result);
            mix(Arrays.hashCode(result));
        }
        if (!Arrays.equals(text, result)) show(name, length, "came back changed");
    }

    public static void main(String[] args) throws GeneralSecurityException {
        String[] names = {
            "AES/ECB/PKCS5Padding", "AES/CBC/PKCS5Padding", "AES/CTR/NoPadding", "AES/CFB/NoPadding",
            "AES/GCM/NoPadding", "ChaCha20", "ChaCha20-Poly1305",
        };
        for (String name : names) {
            for (int n = 0; n < ROUNDS; n++) roundTrip(name, n % 8 == 0 ? 3 * n + RANDOM.nextInt(300) : RANDOM.nextInt(200));
            report(name);
        }
    }
}
