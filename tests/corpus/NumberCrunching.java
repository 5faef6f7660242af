// modes: int default eager gcstress-eager

import static support.Check.*;

import java.math.BigInteger;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Random;
import java.util.zip.CRC32;

/** Big products, checksums and digests, which compiled code leaves to the VM. */
public class NumberCrunching {
    static final Random RANDOM = new Random(1);

    /** All ones, which carry the most, or random bits. */
    static BigInteger number(int bits) {
        return RANDOM.nextInt(3) == 0 ? BigInteger.ONE.shiftLeft(bits).subtract(BigInteger.ONE) : new BigInteger(bits, RANDOM);
    }

    public static void main(String[] args) throws Exception {
        for (int n = 0; n < HOT; n++) {
            BigInteger x = number(32 * (n % 29) + n % 3), y = number(n % 7 == 0 ? 2500 : 32 * (n % 5) + 64);
            mix(x.multiply(y).hashCode());
            mix(x.multiply(x).hashCode());
        }
        report("products");
        for (int n = 0; n < 300; n++) {
            BigInteger modulus = number(32 * (n % 7) + 32 + n % 2).setBit(0);
            mix(number(200).modPow(number(40), modulus).hashCode());
            mix(modulus.subtract(BigInteger.ONE).modPow(number(9), modulus).hashCode());
        }
        report("powers");

        byte[] data = new byte[300];
        RANDOM.nextBytes(data);
        CRC32 crc = new CRC32();
        for (int n = 0; n < HOT; n++) {
            crc.update(n * 77);
            crc.update(data, n % 9, n % 290);
            mix(crc.getValue());
        }
        report("CRC-32");
        for (String name : new String[] {"SHA-1", "SHA-224", "SHA-256", "SHA-384", "SHA-512"}) {
            MessageDigest digest = MessageDigest.getInstance(name);
            for (int n = 0; n < 400; n++) {
                digest.update(data, n % 9, n % 290);
                mix(Arrays.hashCode(digest.digest()));
            }
            report(name);
        }
    }
}
