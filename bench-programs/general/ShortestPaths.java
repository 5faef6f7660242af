import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Collections working together: Dijkstra's algorithm with lists, a priority queue and a sorted map. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@State(Scope.Thread)
public class ShortestPaths {
    private record Road(int to, int length) {}

    private record Visit(int town, int distance) implements Comparable<Visit> {
        @Override
        public int compareTo(Visit other) {
            return Integer.compare(distance, other.distance);
        }
    }

    private static final int TOWNS = 600;

    private final List<List<Road>> roads = new ArrayList<>();

    @Setup
    public void build() {
        Random random = new Random(1);
        for (int town = 0; town < TOWNS; town++) {
            List<Road> leaving = new ArrayList<>();
            for (int i = 0; i < 5; i++) {
                leaving.add(new Road(random.nextInt(TOWNS), 1 + random.nextInt(100)));
            }
            roads.add(leaving);
        }
    }

    @Benchmark
    public long search() {
        Map<Integer, Integer> settled = new TreeMap<>();
        Queue<Visit> frontier = new PriorityQueue<>();
        frontier.add(new Visit(0, 0));
        while (!frontier.isEmpty()) {
            Visit visit = frontier.remove();
            if (settled.putIfAbsent(visit.town(), visit.distance()) != null) {
                continue;
            }
            for (Road road : roads.get(visit.town())) {
                if (!settled.containsKey(road.to())) {
                    frontier.add(new Visit(road.to(), visit.distance() + road.length()));
                }
            }
        }
        long checksum = 0;
        for (int distance : settled.values()) {
            checksum = checksum * 31 + distance;
        }
        return checksum;
    }
}
