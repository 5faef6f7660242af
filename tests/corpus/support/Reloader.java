package support;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/** Defines its own copy of each class on the class path whose name starts with a prefix. */
public class Reloader extends ClassLoader {
    /** The names with the prefix that this loader was asked for. */
    public final List<String> requests = new ArrayList<>();

    private final String prefix;

    public Reloader(String prefix) {
        this.prefix = prefix;
    }

    public static byte[] bytesOf(String name) throws ClassNotFoundException {
        File file = new File(System.getProperty("java.class.path"), name.replace('.', '/').concat(".class"));
        try (InputStream in = new FileInputStream(file)) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }

    public Class<?> define(String name, byte[] bytes) {
        return defineClass(name, bytes, 0, bytes.length);
    }

    /** An instance of this loader's copy of a class. */
    public Object create(String name) throws ReflectiveOperationException {
        return loadClass(name).getConstructor().newInstance();
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!name.startsWith(prefix)) {
            return super.loadClass(name, resolve);
        }
        requests.add(name);
        Class<?> loaded = findLoadedClass(name);
        return loaded != null ? loaded : findClass(name);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        return define(name, bytesOf(name));
    }
}
