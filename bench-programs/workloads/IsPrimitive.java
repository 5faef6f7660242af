import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.CompilerControl;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/**
 * The cost of {@code Class.isPrimitive} on a literal, a static final and an instance field. Follows the benchmark
 * written for the intrinsic in OpenJDK's C1 compiler.
 */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 5, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(3)
@State(Scope.Benchmark)
@CompilerControl(CompilerControl.Mode.DONT_INLINE)
public class IsPrimitive {
    static final Class<?> OBJECT_CLASS = Object.class;
    static final Class<?> BYTE_CLASS = byte.class;

    Class<?> objectClass = Object.class;
    Class<?> byteClass = byte.class;

    @Benchmark
    public boolean object_inline() {
        return Object.class.isPrimitive();
    }

    @Benchmark
    public boolean object_staticFinal() {
        return OBJECT_CLASS.isPrimitive();
    }

    @Benchmark
    public boolean object_instance() {
        return objectClass.isPrimitive();
    }

    @Benchmark
    public boolean byte_inline() {
        return byte.class.isPrimitive();
    }

    @Benchmark
    public boolean byte_staticFinal() {
        return BYTE_CLASS.isPrimitive();
    }

    @Benchmark
    public boolean byte_instance() {
        return byteClass.isPrimitive();
    }
}
