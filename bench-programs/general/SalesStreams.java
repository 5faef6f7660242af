import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Streams and lambdas: filters, groups, flattens and sums a list of sales. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@State(Scope.Thread)
public class SalesStreams {
    private record Sale(String region, int units, int price, List<String> tags) {
        long revenue() {
            return (long) units * price;
        }
    }

    private final List<Sale> sales = new ArrayList<>();

    @Setup
    public void fill() {
        String[] regions = {"north", "south", "east", "west"};
        Random random = new Random(1);
        for (int i = 0; i < 1000; i++) {
            List<String> tags = List.of("tag" + random.nextInt(30), "tag" + random.nextInt(30));
            sales.add(new Sale(regions[random.nextInt(regions.length)], random.nextInt(50), random.nextInt(900), tags));
        }
    }

    @Benchmark
    public long report() {
        Map<String, Long> byRegion = sales.stream()
                .filter(sale -> sale.units() > 5)
                .collect(Collectors.groupingBy(Sale::region, Collectors.summingLong(Sale::revenue)));
        long tags = sales.stream().flatMap(sale -> sale.tags().stream()).distinct().count();
        List<Integer> dear = sales.stream().map(Sale::price).filter(price -> price > 600).collect(Collectors.toList());
        int weighted = IntStream.range(0, dear.size()).map(i -> i * dear.get(i)).sum();
        return byRegion.values().stream().mapToLong(Long::longValue).max().orElse(0) + tags + weighted;
    }
}
