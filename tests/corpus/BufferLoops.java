// variants: -Xvector=128 -Xvector=256 -Xdeoptstress=300
import static support.Check.mix;
import static support.Check.report;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Random;

/** Loops over buffers that overlap one another or an array, that end too soon, or whose file has been cut short. */
public class BufferLoops {
    static final int SIZE = 400;
    static final byte[] START = new byte[2 * SIZE];
    static final byte[] ARRAY = new byte[2 * SIZE];
    static final ByteBuffer DIRECT = ByteBuffer.allocateDirect(2 * SIZE);

    interface Loop {
        long run(ByteBuffer out, ByteBuffer in, int bytes);
    }

    static long bytes(ByteBuffer out, ByteBuffer in, int bytes) {
        for (int k = 0; k < bytes; k++) out.put(k, (byte) (in.get(k) + 3));
        return 0;
    }

    static long ints(ByteBuffer out, ByteBuffer in, int bytes) {
        for (int k = 0; k < bytes - 3; k += 4) out.putInt(k, in.getInt(k) * 5);
        return 0;
    }

    static long views(ByteBuffer out, ByteBuffer in, int bytes) {
        IntBuffer view = out.asIntBuffer();
        for (int k = 0; k < bytes / 4; k++) view.put(k, in.getShort(2 * k) + k);
        return 0;
    }

    static long sum(ByteBuffer out, ByteBuffer in, int bytes) {
        long sum = 0;
        for (int k = 0; k < bytes / 8; k++) sum += in.getLong(8 * k);
        return sum;
    }

    static long fromArray(ByteBuffer out, ByteBuffer in, int bytes) {
        for (int k = 0; k < bytes; k++) out.put(k, (byte) (ARRAY[k] ^ ARRAY[7]));
        return 0;
    }

    static long relative(ByteBuffer out, ByteBuffer in, int bytes) {
        for (int k = 0; k < bytes; k++) out.put((byte) ~in.get());
        return 0;
    }

    static void attempt(Loop loop, ByteBuffer whole, ByteOrder order, int outStart, int inStart, int bytes) {
        whole.put(0, START);
        ByteBuffer out = whole.slice(outStart, SIZE - 9).order(order);
        ByteBuffer in = whole.slice(inStart, SIZE).order(order);
        try {
            mix(loop.run(out, in, bytes));
        } catch (RuntimeException e) {
            mix(e.getClass().getName());
        }
        mix(whole.hashCode() + out.position() * 1000L + in.position());
    }

    static void check(String name, Loop loop, ByteBuffer whole) {
        for (int turn = 0; turn < 30; turn++) attempt(loop, whole, ByteOrder.LITTLE_ENDIAN, SIZE, 0, 380);
        for (ByteOrder order : new ByteOrder[] {ByteOrder.LITTLE_ENDIAN, ByteOrder.BIG_ENDIAN}) {
            for (int bytes = 0; bytes < 300; bytes += 1 + bytes / 4) attempt(loop, whole, order, SIZE, 1, bytes);
            for (int start : new int[] {0, 3, 6, 7, 8, 9, 12, 39, 40, 71, 72, 300}) attempt(loop, whole, order, start, 8, 333);
        }
        for (int bytes = SIZE - 12; bytes < SIZE + 12; bytes += 3) {
            attempt(loop, whole, ByteOrder.LITTLE_ENDIAN, SIZE, 0, bytes);
        }
        report(name);
    }

    static void check(String name, Loop loop) {
        check(name + " on the heap", loop, ByteBuffer.wrap(ARRAY));
        check(name + " outside it", loop, DIRECT);
    }

    /** The error may come some time after the access. */
    static void truncate(String name, Loop loop) throws IOException {
        int size = 3 * 4096;
        Path path = Files.createTempFile("mapped", null);
        try (FileChannel file = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            ByteBuffer mapped = file.map(FileChannel.MapMode.READ_WRITE, 0, size).order(ByteOrder.LITTLE_ENDIAN);
            for (int turn = 0; turn < 30; turn++) mix(loop.run(mapped, mapped, size));
            file.truncate(4096);
            try {
                loop.run(mapped, mapped, size);
                Thread.sleep(1);
                report(name + " went on");
            } catch (InternalError | InterruptedException e) {
                report(name + " threw " + e.getClass().getName());
            }
        } finally {
            Files.delete(path);
        }
    }

    public static void main(String[] args) throws IOException {
        new Random(1).nextBytes(START);
        truncate("a mapped update", (out, in, bytes) -> {
            for (int k = 0; k < bytes; k += 4) out.putInt(k, in.getInt(k) + 1);
            return 0;
        });
        truncate("a mapped sum", (out, in, bytes) -> {
            int sum = 0;
            for (int k = 0; k < bytes; k++) sum += in.get(k);
            return sum;
        });
        check("bytes", BufferLoops::bytes);
        check("ints", BufferLoops::ints);
        check("views", BufferLoops::views);
        check("sum", BufferLoops::sum);
        check("from an array", BufferLoops::fromArray);
        check("relative", BufferLoops::relative);
    }
}
