import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/**
 * Keeps about a given number of megabytes alive in a map, and replaces its values at random, among short-lived garbage.
 * So old objects all over the heap come to point to young ones.
 */
public class LiveMap {
    private static final int ENTRIES_PER_MEGABYTE = 3600;
    private static final int ROUNDS = 3;
    private static final int GARBAGE_PER_ENTRY = 4;

    private record Entry(String name, long[] numbers, List<Integer> tags) {}

    private static volatile Entry garbage;

    public static void main(String[] args) {
        int size = Integer.parseInt(args[0]) * ENTRIES_PER_MEGABYTE;
        Map<Integer, Entry> map = new HashMap<>();
        for (int i = 0; i < size; i++) {
            map.put(i, entry(i));
        }
        SplittableRandom random = new SplittableRandom(1);
        long sum = 0;
        for (int i = 0; i < ROUNDS * size; i++) {
            for (int j = 0; j < GARBAGE_PER_ENTRY; j++) {
                garbage = entry(j);
            }
            sum += map.put(random.nextInt(size), entry(i)).numbers()[0];
        }
        System.out.println(sum);
    }

    private static Entry entry(int number) {
        long[] numbers = new long[8];
        numbers[0] = number;
        return new Entry("entry " + number, numbers, new ArrayList<>(List.of(number, number + 1)));
    }
}
