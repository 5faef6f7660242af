// jdk: 25
// flags: -Djdk.virtualThreadScheduler.parallelism=1 -Djdk.virtualThreadScheduler.maxPoolSize=1
// modes: int default eager gcstress-eager
// gcstress: 20000
import static support.Check.*;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Sockets, timers, scoped values and the JDK's thread dump. There is one carrier, so whatever kept it would hang. */
public class VirtualServices {
    static final ScopedValue<Integer> NUMBER = ScopedValue.newInstance();

    public static void main(String[] args) throws Exception {
        sockets();
        scopedValues();
        dump();
    }

    static void sockets() throws Exception {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        List<Future<Integer>> answers = new ArrayList<>();
        try (ServerSocket server = new ServerSocket(0, 50, loopback)) {
            try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
                for (int i = 0; i < 20; i++) {
                    int number = i;
                    executor.submit(() -> {
                        try (Socket socket = server.accept()) {
                            socket.getOutputStream().write(2 * socket.getInputStream().read());
                            return null;
                        }
                    });
                    answers.add(executor.submit(() -> {
                        try (Socket socket = new Socket(loopback, server.getLocalPort())) {
                            Thread.sleep(2);
                            socket.getOutputStream().write(number);
                            return socket.getInputStream().read();
                        }
                    }));
                }
            }
            for (Future<Integer> answer : answers) mix(answer.get());
            report("echoed");
            start("acceptor", Thread.State.WAITING, () -> {
                try {
                    return server.accept();
                } catch (SocketException e) {
                    show(e, Thread.interrupted());
                    return null;
                }
            }).interrupt();
            last.join();
        }
    }

    static void scopedValues() throws Exception {
        List<Future<Integer>> sums = new ArrayList<>();
        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < 10; i++) {
                int number = i;
                sums.add(executor.submit(() -> ScopedValue.where(NUMBER, number).call(() -> {
                    int sum = 0;
                    for (int turn = 0; turn < 300; turn++) {
                        Thread.yield();
                        sum += NUMBER.get() + ScopedValue.where(NUMBER, turn).call(VirtualServices::afterYield);
                    }
                    return sum;
                })));
            }
        }
        for (Future<Integer> sum : sums) mix(sum.get());
        report("scoped");
    }

    static int afterYield() {
        Thread.yield();
        return NUMBER.get();
    }

    static Thread last;

    static Thread start(String name, Thread.State state, Callable<?> body) throws InterruptedException {
        last = Thread.ofVirtual().name(name).start(() -> {
            try {
                body.call();
            } catch (Exception e) {
                show(e);
            }
        });
        while (last.getState() != state) Thread.sleep(1);
        return last;
    }

    static volatile boolean isSpinning;

    static void dump() throws Exception {
        Object lock = new StringBuilder(), other = new StringBuffer(), third = new int[0];
        start("own holder", Thread.State.WAITING, () -> { synchronized (lock) { new CountDownLatch(1).await(); return null; } });
        start("own rival", Thread.State.BLOCKED, () -> { synchronized (lock) { return null; } });
        start("own waiter", Thread.State.WAITING, () -> { synchronized (other) { other.wait(); return null; } });
        start("own spinner", Thread.State.RUNNABLE, () -> { synchronized (third) { isSpinning = true; while (isSpinning) {} return null; } });
        while (!isSpinning) Thread.sleep(1);
        Path folder = Files.createTempDirectory("dump"), file = folder.resolve("threads.txt");
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .dumpThreads(file.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
        isSpinning = false;
        TreeSet<String> own = new TreeSet<>();
        for (String thread : Files.readString(file).split("\n\n")) {
            if (thread.contains("\"own ")) own.add(thread.replaceAll("#\\d+|@\\p{XDigit}+|\\S+Z\n", "_"));
        }
        own.forEach(System.out::println);
        Files.delete(file);
        Files.delete(folder);
    }
}
