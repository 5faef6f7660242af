import static support.Check.*;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Stores that are merged, share a card mark or go through a view must be seen like any others. */
public class NeighbouringStores {
    static final VarHandle CHARS = MethodHandles.byteArrayViewVarHandle(char[].class, ByteOrder.LITTLE_ENDIAN);

    byte[] bytes = new byte[40];

    /** `other` may be the same array. */
    int throughView(byte[] other, int at, int turns) {
        int sum = 0;
        try {
            for (int i = 0; i < turns; i++, at += 4) {
                sum += other[5];
                CHARS.set(bytes, at, (char) (turns * 0x01010101));
                CHARS.set(bytes, at + 2, (char) (turns * 0x01010101 >> 16));
                sum += other[5] + bytes[at];
            }
        } catch (IndexOutOfBoundsException e) {
            sum = ~sum;
        }
        return sum + Arrays.hashCode(bytes);
    }

    static void fill(Object[] array, int from, int to, Object value) {
        for (int i = from; i < to; i++) array[i] = value;
    }

    static boolean copiesNothing(int[] from, int start, int[] to, int toStart) {
        try {
            System.arraycopy(from, start, to, toStart, 0);
            return true;
        } catch (IndexOutOfBoundsException | NullPointerException e) {
            return false;
        }
    }

    public static void main(String[] args) {
        NeighbouringStores stores = new NeighbouringStores();
        Object[] old = new Object[1000];
        int[] four = new int[4];
        System.gc();
        for (int n = 0; n < 3 * HOT; n++) {
            boolean isLate = n > 2 * HOT;
            mix(stores.throughView(n % 2 == 0 ? stores.bytes : new byte[8], n % 5, n % (isLate ? 13 : 9)));
            mix(copiesNothing(isLate && n % 7 == 0 ? null : four, isLate ? n % 8 - 2 : n % 5, four, isLate ? n % 6 : 4));
            int from = n * 37 % 950;
            fill(old, from, from + 40, new int[] {n});
            if (n % 100 == 0) {
                churn();
                for (Object element : old) mix(element == null ? -1 : ((int[]) element)[0]);
            }
        }
        report("all");
    }
}
