import java.nio.file.Files;
import java.nio.file.Path;
import org.openjdk.jmh.annotations.Benchmark;

public class Stuck {
    @Benchmark
    public void first() {}

    /** Names its own process and one that it starts, then never returns. */
    @Benchmark
    public void second() throws Exception {
        Process helper = new ProcessBuilder("sleep", "60").start();
        Files.move(Files.writeString(Path.of("draft"), ProcessHandle.current().pid() + " " + helper.pid()), Path.of("pids"));
        Thread.sleep(60_000);
    }
}
