import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;

/** Only one loader at a time may have a library, so each can load it only once the last has gone. */
public class Plugin {
    static native int countCall();

    public static int start() {
        System.loadLibrary("plugin");
        countCall();
        return countCall();
    }

    static WeakReference<Object> runInOwnLoader() throws Exception {
        try (URLClassLoader loader = new URLClassLoader(new URL[] {Path.of(".").toUri().toURL()}, null)) {
            System.out.println("calls: " + loader.loadClass("Plugin").getMethod("start").invoke(null));
            return new WeakReference<>(loader);
        }
    }

    static boolean isMapped() throws Exception {
        return Files.readString(Path.of("/proc/self/maps")).contains("libplugin.so");
    }

    public static void main(String[] args) throws Exception {
        for (int round = 0; round < 3; round++) {
            WeakReference<Object> loader = runInOwnLoader();
            for (int attempt = 0; attempt < 100 && isMapped(); attempt++) {
                System.gc();
                Thread.sleep(attempt);
            }
            System.out.println("gone: " + loader.refersTo(null) + ", mapped: " + isMapped());
        }
    }
}
