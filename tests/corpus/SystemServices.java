// modes: int default gcstress-eager
// gcstress: 20000

import static support.Check.*;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ServiceLoader;
import java.util.function.Supplier;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** What the JDK's own C libraries do: files, zip, sockets, processes and time zones. Also services and resources. */
public class SystemServices {
    public static class Greeting implements Supplier<String> {
        @Override
        public String get() {
            return "from a service";
        }
    }

    static void files(Path file) throws IOException {
        Files.writeString(file, "one\ntwo\n");
        try (FileChannel channel = new RandomAccessFile(file.toFile(), "rw").getChannel()) {
            channel.map(FileChannel.MapMode.READ_WRITE, 4, 3).put("TWO".getBytes());
            show(channel.tryLock().isShared(), Files.readAllLines(file), Files.size(file));
        }
        try {
            Files.size(file.resolveSibling("absent file"));
        } catch (NoSuchFileException e) {
            show(kind(e));
        }
    }

    static void services(Path jar) throws IOException {
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(jar))) {
            zip.putNextEntry(new ZipEntry("META-INF/services/java.util.function.Supplier"));
            zip.write(Greeting.class.getName().getBytes());
        }
        try (URLClassLoader loader = new URLClassLoader(new URL[] {jar.toUri().toURL()})) {
            show(ServiceLoader.load(Supplier.class, loader).iterator().next().get());
        }
        show(Object.class.getResource("Object.class"), Object.class.getResourceAsStream("Object.class").read());
    }

    static void sockets() throws IOException {
        InetSocketAddress any = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        try (ServerSocketChannel server = ServerSocketChannel.open().bind(any);
                Socket client = new Socket(any.getAddress(), server.socket().getLocalPort());
                SocketChannel accepted = server.accept();
                Selector selector = Selector.open()) {
            accepted.configureBlocking(false).register(selector, SelectionKey.OP_READ);
            client.getOutputStream().write(42);
            ByteBuffer buffer = ByteBuffer.allocateDirect(4);
            show(selector.select(), accepted.read(buffer), buffer.get(0));
        }
    }

    static void pipes() throws Exception {
        Pipe pipe = Pipe.open();
        Thread main = Thread.currentThread();
        new Thread(() -> {
            while (!main.getStackTrace()[0].getMethodName().equals("read0")) Thread.yield();
            main.interrupt();
        }).start();
        try {
            pipe.source().read(ByteBuffer.allocate(1));
        } catch (ClosedByInterruptException e) {
            show(kind(e), Thread.interrupted());
        }
        try {
            pipe.sink().write(ByteBuffer.allocate(1));
        } catch (IOException e) {
            show(kind(e));
        }
    }

    static void processes() throws Exception {
        Process child = new ProcessBuilder("sh", "-c", "read word; echo $word$word; exit 3").start();
        child.getOutputStream().write("ha\n".getBytes());
        child.getOutputStream().close();
        show(child.inputReader().readLine(), child.waitFor());
        show("a child dies of a broken pipe", new ProcessBuilder("sh", "-c", "kill -PIPE $$").start().waitFor());
    }

    public static void main(String[] args) throws Exception {
        Path file = Files.createTempFile("corpus ", ".jar");
        files(file);
        services(file);
        Files.delete(file);
        sockets();
        pipes();
        processes();
        show(Instant.ofEpochSecond(1_600_000_000).atZone(ZoneId.of("Pacific/Chatham")), ZoneId.systemDefault());
    }
}
