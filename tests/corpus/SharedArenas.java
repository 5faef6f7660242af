// jdk: 25
// modes: int default eager
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static support.Check.show;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Closing an arena stops a thread that is reading it, even in a loop that was compiled. */
public class SharedArenas {
    static long readForEver(MemorySegment memory) {
        long sum = 0;
        while (sum >= 0) {
            sum += memory.get(JAVA_INT, 0);
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        for (int round = 0; round < 4; round++) {
            Arena arena = Arena.ofShared();
            // So large that freeing it unmaps it.
            MemorySegment memory = arena.allocate(40 << 20);
            Thread reader = new Thread(() -> {
                try {
                    show(readForEver(memory));
                } catch (IllegalStateException e) {
                    show(e);
                }
            });
            reader.start();
            Thread.sleep(200);
            arena.close();
            reader.join();
        }
    }
}
