import java.util.ArrayList;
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

/** Exceptions: checks form fields of which a fifth are bad, throwing through a few frames and wrapping causes. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@State(Scope.Thread)
public class Validation {
    private static final class InvalidField extends Exception {
        private static final long serialVersionUID = 1;

        InvalidField(String message, Throwable cause) {
            super(message, cause);
        }
    }

    private final List<String> fields = new ArrayList<>();
    private int checked;

    @Setup
    public void fill() {
        Random random = new Random(1);
        for (int i = 0; i < 300; i++) {
            int age = random.nextInt(134);
            fields.add(random.nextInt(10) == 0 ? age + " years" : Integer.toString(age));
        }
    }

    @Benchmark
    public int validate() {
        checked = 0;
        int checksum = 0;
        for (String field : fields) {
            try {
                checksum += readAge(field);
            } catch (InvalidField e) {
                checksum += e.getMessage().length() + e.getCause().getMessage().length();
            }
        }
        return checksum + checked;
    }

    private int readAge(String field) throws InvalidField {
        try {
            return requireAtMost(120, Integer.parseInt(field));
        } catch (IllegalArgumentException e) {
            throw new InvalidField("not an age: " + field, e);
        } finally {
            checked++;
        }
    }

    private static int requireAtMost(int limit, int value) {
        if (value > limit) {
            throw new IllegalArgumentException(value + " is above " + limit);
        }
        return value;
    }
}
