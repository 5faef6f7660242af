package crease;

import java.io.DataOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.openjdk.jmh.infra.ThreadParams;

/**
 * Takes the workers through each step together. A lone worker runs on the calling thread, unless it needs that thread
 * to tell it, through its {@code Control}, when the time is up.
 */
final class Team {
    /** The least time that a thread has to return from its last, untimed call. */
    private static final long GRACE_NANOS = 20_000_000;

    private final Driver driver;
    private final Trial trial;
    /** Whether the mode is one that runs for a time. */
    private final boolean isTimed;
    private final List<Stopwatch> members = new ArrayList<>();
    /** One for each member, or none. */
    private final List<ExecutorService> threads = new ArrayList<>();

    Team(Driver driver, Trial trial) {
        this.driver = driver;
        this.trial = trial;
        isTimed = trial.shouldSynchIterations();
        for (ThreadParams place : trial.threads()) {
            Worker worker = driver.newWorker(place.getSubgroupIndex());
            worker.join(trial, place);
            members.add(new Stopwatch(worker));
            if (worker.hasCompany() || worker.takesControl()) {
                threads.add(Executors.newSingleThreadExecutor());
            }
        }
    }

    void perform(Worker.Step step) throws Throwable {
        if (threads.isEmpty()) {
            members.get(0).worker.perform(step);
            return;
        }
        List<Future<?>> running = new Task() {
            @Override
            void run(Stopwatch member) throws Throwable {
                member.worker.perform(step);
            }
        }.start();
        for (Future<?> thread : running) {
            thread.get();
        }
    }

    void iterate(Request request) throws Throwable {
        trial.control.startMeasurement = trial.control.stopMeasurement = false;
        for (Stopwatch member : members) {
            member.worker.iterationParams = request.isMeasured ? trial.getMeasurement() : trial.getWarmup();
            member.prepare(request);
        }
        perform(Worker.Step.SET_UP_ITERATION);
        // As in JMH, the time of a single shot is up from the start.
        trial.control.stopMeasurement = !isTimed;
        if (threads.isEmpty()) {
            members.get(0).run(request);
        } else {
            new Race(request).supervise();
        }
        perform(Worker.Step.TEAR_DOWN_ITERATION);
    }

    void report(DataOutputStream out) throws Throwable {
        // These run the benchmark's code, which must not throw in the middle of a reply.
        List<double[]> counters = new ArrayList<>();
        for (Stopwatch member : members) {
            counters.add(member.worker.counters());
        }
        out.write(Driver.DONE);
        out.writeInt(members.size());
        for (int i = 0; i < members.size(); i++) {
            members.get(i).report(out, counters.get(i));
        }
    }

    /** Something that each member does on its own thread. */
    private abstract class Task {
        abstract void run(Stopwatch member) throws Throwable;

        final List<Future<?>> start() {
            List<Future<?>> running = new ArrayList<>();
            for (Stopwatch member : members) {
                running.add(threads.get(running.size()).submit(new Runnable() {
                    @Override
                    public void run() {
                        try {
                            Task.this.run(member);
                        } catch (Throwable failure) {
                            driver.fail(failure);
                        }
                    }
                }));
            }
            return running;
        }
    }

    /** One iteration on several threads. Each makes untimed calls before and after, so that none is timed alone. */
    private final class Race extends Task {
        private final Request request;
        private final boolean isShot;
        private final CountDownLatch started = new CountDownLatch(members.size());
        private final CountDownLatch timed = new CountDownLatch(members.size());

        Race(Request request) {
            this.request = request;
            isShot = request.kind == Request.Kind.SHOT;
        }

        void supervise() throws Throwable {
            long start = System.nanoTime();
            List<Future<?>> running = start();
            started.await();
            if (!timed.await(request.nanos, TimeUnit.NANOSECONDS)) {
                cut();
            }
            timed.await();
            // A last call may wait for a partner that has left, as a take waits for a put.
            long deadline = System.nanoTime() + GRACE_NANOS + 2 * (System.nanoTime() - start);
            for (Future<?> thread : running) {
                try {
                    thread.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
                } catch (TimeoutException stuck) {
                    thread.cancel(true);
                }
            }
        }

        @Override
        void run(Stopwatch member) throws Throwable {
            keepPace(member, started, !isShot);
            trial.control.startMeasurement = true;
            member.run(request);
            cut();
            trial.control.stopMeasurement = true;
            try {
                // Where a shot stands in for a timed iteration, as in `crease dump`, a partner may need more calls.
                boolean hasPartner = member.worker.threadParams.getSubgroupCount() > 1;
                keepPace(member, timed, !isShot || (isTimed && hasPartner));
            } catch (InterruptedException released) {
                // By `supervise`.
            }
        }

        private void keepPace(Stopwatch member, CountDownLatch others, boolean calls) throws Throwable {
            others.countDown();
            while (others.getCount() > 0) {
                if (calls) {
                    member.callUntimed();
                }
                Thread.yield();
            }
        }

        private void cut() {
            if (!isShot) {
                for (Stopwatch member : members) {
                    member.cut();
                }
                trial.control.stopMeasurement = true;
            }
        }
    }
}
