import java.util.Arrays;
import java.util.stream.IntStream;

/** Arrays whose address C code has, while Java goes on. */
public class Pinned {
    static volatile Object garbage;

    /** Adds one to each element, but not before {@link #release}. */
    static native void incrementLater(int[] numbers);

    static native void awaitHolder();

    static native void release();

    /** Adds one to each element of both, after making that many objects. JNI forbids any, but libraries do. */
    static native void increment(int[] first, int[] second, int objects);

    static void work() {
        int[] total = new int[2];
        for (int i = 0; i < 2000; i++) {
            int[] fresh = new int[2000];
            increment(fresh, total, 0);
            if (fresh[1999] != 1 || total[1] != i + 1) System.out.println("an update was lost");
            garbage = fresh;
        }
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("pinned");
        int[] numbers = {1, 2, 3};
        Thread holder = new Thread(() -> incrementLater(numbers)), collector = new Thread(System::gc);
        // An empty nursery has room for all that is made before the release.
        System.gc();
        holder.start();
        awaitHolder();
        collector.start();
        for (int i = 0; i < 100; i++) garbage = holder.getStackTrace();
        release();
        holder.join();
        collector.join();
        System.out.println(Arrays.toString(numbers));

        int[] young = {4, 5};
        increment(young, numbers, 6000);
        System.out.println(Arrays.toString(young));

        Thread[] workers = IntStream.range(0, 3).mapToObj(i -> new Thread(Pinned::work)).toArray(Thread[]::new);
        for (Thread worker : workers) worker.start();
        for (Thread worker : workers) worker.join();
    }
}
