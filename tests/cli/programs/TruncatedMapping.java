import static java.nio.file.StandardOpenOption.*;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;

/** Each way to touch a mapped file throws once the file has been cut short, and works again when it has grown. */
public class TruncatedMapping {
    static final int SIZE = 1 << 16, PLACE = SIZE / 2, COUNT = 64, WAYS = 9, HOT = 3000;
    static final VarHandle INTS = MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.nativeOrder());

    static long sink;

    static long sum(ByteBuffer mapped) {
        long sum = 0;
        for (int i = 0; i < COUNT; i++) sum += mapped.getInt(PLACE + 4 * i);
        return sum;
    }

    static void touch(int way, ByteBuffer mapped) {
        switch (way) {
            case 0 -> sink += mapped.get(PLACE);
            case 1 -> mapped.putLong(PLACE, 7);
            case 2 -> sink += sum(mapped);
            case 3 -> mapped.get(PLACE, new byte[COUNT]);
            case 4 -> mapped.put(PLACE, new byte[COUNT]);
            case 5 -> mapped.asIntBuffer().get(PLACE / 4, new int[COUNT]);
            case 6 -> sink += mapped.slice(PLACE, COUNT).mismatch(ByteBuffer.allocate(COUNT));
            case 7 -> mapped.put(PLACE, new byte[4 * COUNT]);
            default -> INTS.compareAndSet(mapped, PLACE, 0, 1);
        }
    }

    static String outcome(int way, ByteBuffer mapped) throws InterruptedException {
        try {
            touch(way, mapped);
            // The error may come a little after the access.
            Thread.sleep(1);
            return "done";
        } catch (InternalError e) {
            return "InternalError";
        }
    }

    public static void main(String[] args) throws Exception {
        try (FileChannel file = FileChannel.open(Files.createTempFile("mapped", null), READ, WRITE, DELETE_ON_CLOSE)) {
            ByteBuffer mapped = file.map(FileChannel.MapMode.READ_WRITE, 0, SIZE);
            for (int way = 0; way < WAYS; way++) {
                for (int i = 0; i < HOT; i++) touch(way, mapped);
                String before = outcome(way, mapped);
                file.truncate(0);
                String cut = outcome(way, mapped);
                file.write(ByteBuffer.allocate(1), SIZE - 1);
                System.out.println(String.join(" ", before, cut, outcome(way, mapped)));
            }
        }
    }
}
