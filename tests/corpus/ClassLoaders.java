import static support.Check.*;

import java.util.Arrays;
import java.util.function.IntSupplier;
import support.Reloader;

/** Loaders written in Java: a class is its name and its loader, and a bad definition is an error. */
public class ClassLoaders {
    public static class Plugin implements IntSupplier {
        static int calls;

        @Override public int getAsInt() { return ++calls + PluginPart.offset(); }
    }

    static class PluginPart {
        static int offset() { return 100; }
    }

    static String define(Reloader loader, String name, byte[] bytes) {
        try {
            return loader.define(name, bytes).getName();
        } catch (LinkageError | SecurityException e) {
            return kind(e);
        }
    }

    public static void main(String[] args) throws Exception {
        String name = "ClassLoaders$Plugin";
        Reloader loader = new Reloader(name);
        IntSupplier[] plugins = {
            new Plugin(), (IntSupplier) loader.create(name), (IntSupplier) new Reloader(name).create(name),
        };
        for (int i = 0; i < 2 * HOT; i++) {
            IntSupplier plugin = plugins[i < HOT ? 0 : i % 3];
            mix(plugin.getAsInt());
            mix(plugin instanceof Plugin);
        }
        report("separate statics");
        Class<?> copy = plugins[1].getClass();
        show(copy == Plugin.class, copy.getClassLoader() == loader, Class.forName(name, true, loader) == copy,
                loader.requests);
        show(copy.arrayType().getClassLoader() == loader, copy.arrayType() == Plugin[].class);
        show(String.class.getClassLoader(), Plugin.class.getClassLoader() == ClassLoader.getSystemClassLoader());

        byte[] bytes = Reloader.bytesOf(name), future = bytes.clone(), garbled = bytes.clone();
        future[7] = 99;
        garbled[0] = 0;
        show("twice", define(loader, name, bytes));
        show("unnamed", define(new Reloader(name), null, bytes));
        show("misnamed", define(new Reloader(name), "Other", bytes));
        show("in java.lang", define(new Reloader(name), "java.lang.Other", bytes));
        show("truncated", define(new Reloader(name), name, Arrays.copyOf(bytes, bytes.length / 2)));
        show("garbled", define(new Reloader(name), name, garbled));
        show("from the future", define(new Reloader(name), name, future));
    }
}
