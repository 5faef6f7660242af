import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** Hash maps with boxed keys and values: counts visits, removes some, and walks the entries. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@State(Scope.Thread)
public class BoxedMaps {
    private final int[] visitors = new Random(1).ints(4000, 0, 1500).toArray();

    @Benchmark
    public long countVisits() {
        Map<Integer, Integer> visits = new HashMap<>();
        for (int visitor : visitors) {
            visits.put(visitor, visits.getOrDefault(visitor, 0) + 1);
        }
        for (int visitor = 0; visitor < 1500; visitor += 7) {
            visits.remove(visitor);
        }
        Map<Long, List<Integer>> byCount = new HashMap<>();
        for (Map.Entry<Integer, Integer> entry : visits.entrySet()) {
            byCount.computeIfAbsent((long) entry.getValue(), count -> new ArrayList<>()).add(entry.getKey());
        }
        long checksum = 0;
        for (Map.Entry<Long, List<Integer>> group : byCount.entrySet()) {
            for (int visitor : group.getValue()) {
                checksum += group.getKey() * visitor;
            }
        }
        return checksum;
    }
}
