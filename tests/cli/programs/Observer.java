import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import sun.misc.Signal;

/** Prints what options can change. Each argument names a thing to look at, or else a system property. */
public class Observer {
    public static void main(String[] args) throws Exception {
        for (String subject : args) {
            System.out.println(subject + ": " + observe(subject));
        }
    }

    static Object observe(String subject) throws Exception {
        return switch (subject) {
            // Collectors round the size in their own ways.
            case "heap" -> Math.round(Runtime.getRuntime().maxMemory() / (8.0 * 1024 * 1024));
            case "bean" -> heapBeanIsComplete();
            case "processors" -> Runtime.getRuntime().availableProcessors();
            case "direct" -> failureOf(() -> ByteBuffer.allocateDirect(8 << 20));
            case "boxes" -> sharedBoxes();
            case "gc" -> isCollectedOnRequest();
            case "stack" -> CompletableFuture.supplyAsync(() -> failureOf(() -> descend(400_000))).get().getClass();
            case "trace" -> failureOf(() -> descend(1500)).getStackTrace().length;
            case "hidden" -> failureOf(() -> descend(0)).getStackTrace().length;
            case "null" -> failureOf(() -> System.getProperty("unset").length());
            case "strings" -> bytesOf("literal") + " " + bytesOf(subject) + " " + (subject + 1).equals("strings1");
            case "signals" -> handledSignals();
            case "files" -> Files.readAllLines(Path.of("/proc/self/limits")).stream()
                    .filter(line -> line.contains("open files")).toList();
            case "fill" -> failureOf(Observer::fillHeap);
            case "huge" -> failureOf(() -> System.out.println(new byte[Integer.MAX_VALUE].length));
            case "arguments" -> ManagementFactory.getRuntimeMXBean().getInputArguments();
            case "renamed" -> System.getProperties().containsValue("Renamed");
            default -> System.getProperty(subject);
        };
    }

    static Throwable failureOf(Runnable action) {
        try {
            action.run();
            return null;
        } catch (Throwable failure) {
            return failure;
        }
    }

    static void descend(int depth) {
        if (depth == 0) {
            throw new IllegalStateException();
        }
        descend(depth - 1);
    }

    static boolean heapBeanIsComplete() {
        var usage = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage();
        return usage.getMax() == Runtime.getRuntime().maxMemory() && usage.getInit() > 0;
    }

    /** Long enough to be compiled. */
    static int sharedBoxes() {
        int shared = 0;
        for (int i = 0; i < 200_000; i++) {
            shared += Integer.valueOf(i % 2000) == Integer.valueOf(i % 2000) ? 1 : 0;
        }
        return shared;
    }

    static boolean isCollectedOnRequest() {
        var reference = new WeakReference<>(new Object());
        System.gc();
        return reference.refersTo(null);
    }

    static int bytesOf(String text) throws ReflectiveOperationException {
        var value = String.class.getDeclaredField("value");
        value.setAccessible(true);
        return ((byte[]) value.get(text)).length;
    }

    static List<String> handledSignals() {
        var handled = new ArrayList<String>();
        for (String name : "INT TERM HUP QUIT USR1 CHLD CLD KILL SEGV SIGINT NONE".split(" ")) {
            if (failureOf(() -> Signal.handle(new Signal(name), signal -> {})) == null) {
                handled.add(name);
            }
        }
        return handled;
    }

    static void fillHeap() {
        var kept = new ArrayList<long[]>();
        while (true) {
            kept.add(new long[100_000]);
        }
    }
}
