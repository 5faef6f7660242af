import org.openjdk.jmh.annotations.*;

/** A flag of each kind: honoured, ignored and unsupported. Each benchmark fails unless the first has reached it. */
public class Flagged {
    @Benchmark
    @Fork(jvmArgs = "-Dreached=1")
    public int plain() {
        return Integer.getInteger("reached");
    }

    @Benchmark
    @Fork(jvmArgsPrepend = "-Dreached=1", jvmArgs = "-XX:-UseSuperWord")
    public int tuned() {
        return Integer.getInteger("reached");
    }

    @Benchmark
    @Fork(jvmArgs = "-XX:hashCode=2", jvmArgsAppend = "-Dreached=1")
    public int unequal() {
        return Integer.getInteger("reached");
    }
}
