import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import org.openjdk.jmh.annotations.*;
import org.openjdk.jmh.infra.*;

@Threads(4)
public class Teams {
    static final ConcurrentSkipListSet<String> places = new ConcurrentSkipListSet<>();
    static final AtomicInteger groups = new AtomicInteger();

    @State(Scope.Benchmark)
    public static class All {
        int setUps, tearDowns;

        @Setup(Level.Iteration) public void open() { setUps++; }
        @TearDown(Level.Iteration) public void close() { tearDowns++; }

        @TearDown
        public void print(BenchmarkParams params) {
            System.out.println(params.getThreads() + " threads, " + groups + " groups, " + setUps + " set-ups, "
                + tearDowns + " tear-downs, " + places);
        }
    }

    @State(Scope.Group)
    public static class Pipe {
        final BlockingQueue<Integer> queue = new ArrayBlockingQueue<>(1);
        final AtomicBoolean ball = new AtomicBoolean();

        @Setup public void count() { groups.incrementAndGet(); }
    }

    @State(Scope.Thread)
    public static class Own {
        Thread maker;

        @Setup
        public void note(All all, ThreadParams place) {
            maker = Thread.currentThread();
            places.add(place.getGroupIndex() + "." + place.getSubgroupIndex() + "." + place.getSubgroupThreadIndex());
        }

        @TearDown
        public void check() {
            if (maker != Thread.currentThread()) throw new AssertionError("a state changed threads");
        }
    }

    @Benchmark @Group("queue") @GroupThreads(2)
    public void put(Pipe pipe, Own own) throws InterruptedException { pipe.queue.put(1); }

    @Benchmark @Group("queue")
    public int take(Pipe pipe, Own own) throws InterruptedException { return pipe.queue.take(); }

    @Benchmark @Group("rally")
    public void ping(Pipe pipe, Control control) {
        while (!control.stopMeasurement && !pipe.ball.compareAndSet(false, true)) Thread.yield();
    }

    @Benchmark @Group("rally")
    public void pong(Pipe pipe, Control control) {
        while (!control.stopMeasurement && !pipe.ball.compareAndSet(true, false)) Thread.yield();
    }
}
