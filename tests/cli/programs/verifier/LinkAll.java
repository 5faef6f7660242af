import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Collections;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/** Links every class of the jars in its arguments, and prints what became of each. */
public class LinkAll {
    public static void main(String[] jars) throws Exception {
        for (String jar : jars) {
            ClassLoader loader = new URLClassLoader(new URL[] {new File(jar).toURI().toURL()});
            for (JarEntry entry : Collections.list(new JarFile(jar).entries())) {
                if (!entry.getName().endsWith(".class") || entry.getName().contains("-")) continue;
                String name = entry.getName().replace(".class", "").replace('/', '.');
                try {
                    // Reflection links a class without initialising it.
                    Class.forName(name, false, loader).getFields();
                    System.out.println(name + " links");
                } catch (NoClassDefFoundError e) {
                    System.out.println(name + " needs a class that is missing");
                }
            }
        }
    }
}
