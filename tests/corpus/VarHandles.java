import static support.Check.*;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;

/** Variable handles and buffers, which reach memory through {@code Unsafe}. */
public class VarHandles {
    static long total;
    byte small;
    byte neighbour = 77;
    Object reference;

    public static void main(String[] args) throws Exception {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        VarHandle total = lookup.findStaticVarHandle(VarHandles.class, "total", long.class);
        VarHandle small = lookup.findVarHandle(VarHandles.class, "small", byte.class);
        VarHandle reference = lookup.findVarHandle(VarHandles.class, "reference", Object.class);
        VarHandle element = MethodHandles.arrayElementVarHandle(String[].class);
        VarHandle view = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);

        VarHandles holder = new VarHandles();
        String[] strings = new String[2];
        byte[] bytes = new byte[11];
        AtomicIntegerArray counts = new AtomicIntegerArray(4);
        AtomicLong wide = new AtomicLong();
        System.gc();
        for (int i = 0; i < HOT; i++) {
            mix((long) total.getAndAdd(1L << 31) + VarHandles.total);
            mix((byte) small.getAndAdd(holder, (byte) 3) + holder.small + holder.neighbour);
            Object expected = i % 3 == 0 ? args : holder.reference;
            mix(reference.compareAndSet(holder, expected, (Object) new int[] {i}));
            mix((String) element.getAndSet(strings, i & 1, Integer.toString(i)));
            mix(counts.getAndAdd(i & 3, -i) + counts.getAndSet(i & 1, i) + counts.get(2));
            mix(wide.getAndSet((long) i << 33) + wide.incrementAndGet());
            wide.getAndAdd(-5);
            view.set(bytes, i % 8, i * 0x01020304);
            mix(bytes[5]);
            VarHandle.fullFence();
        }
        report("handles");
        show(((int[]) holder.reference)[0]);
        try {
            view.set(bytes, 8, 0);
        } catch (IndexOutOfBoundsException e) {
            show(kind(e));
        }

        for (ByteBuffer buffer : new ByteBuffer[] {ByteBuffer.allocate(32), ByteBuffer.allocateDirect(32)}) {
            for (int i = 0; i < HOT; i++) {
                buffer.order(i % 2 == 0 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
                buffer.putLong(i % 24, LONGS[i % LONGS.length]).put(3, bytes);
                mix(buffer.getShort(i % 30) + buffer.getChar(i % 29) + buffer.getInt(i % 28));
            }
            report(buffer.isDirect() ? "direct buffer" : "heap buffer");
        }
    }
}
