import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Sorting with comparators: orders a list of records in two ways. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@State(Scope.Thread)
public class ComparatorSort {
    private record Employee(String name, String team, int age, double salary) {}

    private static final Comparator<Employee> BY_TEAM_THEN_AGE =
            Comparator.comparing(Employee::team).thenComparingInt(Employee::age).thenComparing(Employee::name);

    private final List<Employee> staff = new ArrayList<>();

    @Setup
    public void fill() {
        Random random = new Random(1);
        for (int i = 0; i < 600; i++) {
            String name = Long.toString(random.nextLong() >>> 20, 36);
            staff.add(new Employee(name, "team-" + random.nextInt(12), 20 + random.nextInt(45), random.nextDouble()));
        }
    }

    @Benchmark
    public int sort() {
        List<Employee> sorted = new ArrayList<>(staff);
        sorted.sort(BY_TEAM_THEN_AGE);
        int checksum = hashOfAges(sorted);
        sorted.sort((a, b) -> Double.compare(b.salary(), a.salary()));
        return checksum + hashOfAges(sorted);
    }

    private static int hashOfAges(List<Employee> employees) {
        int hash = 0;
        for (Employee employee : employees) {
            hash = hash * 31 + employee.age();
        }
        return hash;
    }
}
