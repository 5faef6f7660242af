import java.io.*;
import java.lang.reflect.Proxy;
import java.net.*;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import org.openjdk.jmh.annotations.*;

/** What JMH asks of the JVM that {@code -jvm} names. It plays the host, the version probe or the fork. */
public class Forked {
    static final boolean BLACKHOLES = Boolean.getBoolean("compilerBlackholesEnabled");

    /** Its serialVersionUID is computed, so both JVMs must compute the same. */
    static class Message implements Serializable {
        final TreeMap<String, Double> scores = new TreeMap<>();
        TimeUnit unit = TimeUnit.NANOSECONDS;
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "host" -> host(args[1]);
            case "probe" -> probe(Path.of(args[1]));
            default -> fork(args[0], Integer.parseInt(args[1]));
        }
    }

    static void host(String jvm) throws Exception {
        String classPath = System.getProperty("java.class.path");
        int probed = new ProcessBuilder(jvm, "-cp", classPath, "Forked", "probe", "vm.xml").inheritIO().start().waitFor();
        Properties vm = new Properties();
        vm.loadFromXML(new FileInputStream("vm.xml"));
        System.out.println(probed + " " + vm.size() + " " + vm.getProperty("java.vm.name"));
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            server.setSoTimeout(120_000);
            Process fork = new ProcessBuilder(jvm, "-XX:+UnlockDiagnosticVMOptions", "-XX:+UnlockExperimentalVMOptions",
                "-DcompilerBlackholesEnabled=true", "-XX:CompileCommandFile=hints", "-cp", classPath, "Forked",
                server.getInetAddress().getHostAddress(), "" + server.getLocalPort()).inheritIO().start();
            Socket link = server.accept();
            new ObjectOutputStream(link.getOutputStream()).writeObject(new Message());
            System.out.println(((Message) new ObjectInputStream(link.getInputStream()).readObject()).scores);
            System.out.println("exit " + fork.waitFor());
        }
    }

    static void probe(Path file) throws IOException {
        Properties vm = new Properties();
        for (String name : List.of("java.version", "java.vm.version", "java.vm.name")) {
            vm.setProperty(name, System.getProperty(name));
        }
        try (OutputStream out = Files.newOutputStream(file)) {
            vm.storeToXML(out, "", "UTF-8");
        }
    }

    static void fork(String host, int port) throws Exception {
        try (Socket link = new Socket(host, port)) {
            Message message = (Message) new ObjectInputStream(link.getInputStream()).readObject();
            Callable<?> task = (Callable<?>) Proxy.newProxyInstance(Forked.class.getClassLoader(),
                new Class<?>[] {Callable.class}, (proxy, method, arguments) -> (double) loop_avgt_jmhStub(100_000));
            ExecutorService worker = Executors.newSingleThreadExecutor();
            message.scores.put(message.unit + " " + BLACKHOLES, (Double) worker.submit(task).get());
            worker.shutdown();
            new ObjectOutputStream(link.getOutputStream()).writeObject(message);
        }
    }

    static int loop_avgt_jmhStub(int count) {
        int done = 0;
        while (done < count) {
            consumeCompiler(fenced(done++) * 12345);
        }
        return done;
    }

    static int fenced(int value) {
        return value;
    }

    static void consumeCompiler(int value) {}

    @Benchmark
    @Fork(jvmArgs = "-XX:CompileCommandFile=hints")
    public void run() {
        loop_avgt_jmhStub(100);
    }
}
