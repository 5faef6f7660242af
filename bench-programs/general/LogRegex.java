import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Regular expressions: matches the lines of a web server's log, and rewrites their paths. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@State(Scope.Thread)
public class LogRegex {
    private static final Pattern REQUEST =
            Pattern.compile("(\\d{1,3}(?:\\.\\d{1,3}){3}) - \"(GET|POST|PUT) (\\S+)\" (\\d{3}) (\\d+)ms");
    private static final Pattern NUMBER = Pattern.compile("/[0-9]+\\b");

    private final List<String> lines = new ArrayList<>();

    @Setup
    public void fill() {
        String[] verbs = {"GET", "GET", "POST", "PUT", "DELETE"};
        Random random = new Random(1);
        for (int i = 0; i < 150; i++) {
            String address = "10.0." + random.nextInt(256) + "." + random.nextInt(256);
            String request = verbs[random.nextInt(verbs.length)] + " /users/" + random.nextInt(5000) + "/orders/" + i;
            int status = random.nextInt(10) == 0 ? 404 : 200;
            lines.add(address + " - \"" + request + "\" " + status + " " + random.nextInt(900) + "ms");
        }
    }

    @Benchmark
    public int scan() {
        int checksum = 0;
        for (String line : lines) {
            Matcher request = REQUEST.matcher(line);
            if (request.matches() && request.group(4).equals("200")) {
                String route = NUMBER.matcher(request.group(3)).replaceAll("/:id");
                checksum += route.length() + Integer.parseInt(request.group(5));
            }
        }
        return checksum;
    }
}
