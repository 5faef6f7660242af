import java.io.IOException;
import java.lang.reflect.Field;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.*;
import org.openjdk.jmh.infra.ThreadParams;

public class Unruly {
    @Benchmark
    @Fork(jvmArgs = "-XX:-CreateCoredumpOnCrash")
    public void crashing() throws ReflectiveOperationException {
        Field unsafe = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        unsafe.setAccessible(true);
        ((sun.misc.Unsafe) unsafe.get(null)).putAddress(0, 0);
    }

    @Benchmark
    public void exiting() {
        System.exit(3);
    }

    @Benchmark
    @Timeout(time = 1500, timeUnit = TimeUnit.MILLISECONDS)
    public void hanging() throws InterruptedException {
        Thread.sleep(Long.MAX_VALUE);
    }

    @Benchmark
    public void throwing() {
        throw new IllegalStateException("on purpose");
    }

    @Benchmark
    @Threads(2)
    public void throwingOnOneThread(ThreadParams thread) {
        if (thread.getThreadIndex() == 1) {
            throw new ArithmeticException("on the second thread");
        }
    }

    @Benchmark
    public int usingTheStandardStreams() throws IOException {
        System.out.println("chatter");
        return System.in.read();
    }
}
