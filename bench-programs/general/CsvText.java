import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** String building and parsing: writes orders as comma-separated lines, and reads them back. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@State(Scope.Thread)
public class CsvText {
    private record Order(int id, String customer, int quantity, long cents) {}

    private final List<Order> orders = new ArrayList<>();

    @Setup
    public void fill() {
        String[] names = {"Ada", "Grace", "Edsger", "Barbara", "Niklaus", "Frances"};
        Random random = new Random(1);
        for (int id = 0; id < 300; id++) {
            String customer = names[random.nextInt(names.length)];
            orders.add(new Order(id, customer, 1 + random.nextInt(20), random.nextInt(1_000_000)));
        }
    }

    @Benchmark
    public long roundTrip() {
        StringBuilder text = new StringBuilder();
        for (Order order : orders) {
            text.append(order.id()).append(", ").append(order.customer()).append(", ");
            text.append(order.quantity()).append(", ").append(order.cents()).append('\n');
        }
        long checksum = 0;
        for (String line : text.toString().split("\n")) {
            Order order = parse(line);
            String label = order.customer().toUpperCase(Locale.ROOT) + "#" + order.id();
            checksum += label.hashCode() + order.quantity() * order.cents();
        }
        return checksum;
    }

    private static Order parse(String line) {
        String[] fields = line.split(",");
        int id = Integer.parseInt(fields[0]);
        return new Order(id, fields[1].trim(), Integer.parseInt(fields[2].trim()), Long.parseLong(fields[3].trim()));
    }
}
