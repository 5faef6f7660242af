// modes: int default gcstress-eager

import static support.Check.*;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;

/** Object streams have the same bytes, and bring back graphs, records, proxies, lambdas and throwables. */
public class Serialization {
    static class Base {
        int rebuilt = 7;
    }

    static class Node extends Base implements Serializable {
        static final long STAMP = System.nanoTime();
        private final String name;
        transient int dropped = 1;
        Node next;

        Node(String name) {
            this.name = name;
            rebuilt = 0;
        }

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            in.defaultReadObject();
            dropped--;
        }
    }

    record Point(int x, double y, List<String> tags) implements Serializable {}

    record Answer(int value) implements InvocationHandler, Serializable {
        @Override
        public Object invoke(Object proxy, Method method, Object[] args) {
            return value;
        }
    }

    @SuppressWarnings("unchecked")
    static <T> T copy(T object, boolean digest) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(object);
        }
        if (digest) mix(Arrays.hashCode(bytes.toByteArray()));
        return (T) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    public static void main(String[] args) throws Exception {
        Node ring = new Node("a");
        ring.next = new Node("b");
        ring.next.next = ring;
        for (int i = 0; i < 30; i++) ring = copy(ring, true);
        show(ring.name, ring.next.name, ring.next.next == ring, ring.rebuilt, ring.dropped);
        show(ObjectStreamClass.lookup(Node.class).getSerialVersionUID());
        show(copy(new Point(1, -0.0, List.of("p")), true), copy(TimeUnit.DAYS, true) == TimeUnit.DAYS);
        show(copy(new TreeMap<>(java.util.Map.of(1, 'c')), true), Arrays.deepToString(copy(new long[2][1], true)));
        Object proxy = Proxy.newProxyInstance(Point.class.getClassLoader(), new Class<?>[] {IntSupplier.class}, new Answer(4));
        int captured = args.length + 5;
        show(copy((IntSupplier) proxy, true).getAsInt(), copy((IntSupplier & Serializable) () -> captured, true).getAsInt());
        show(copy(new IOException("kept"), false).getStackTrace()[0]);
        report("streams");
    }
}
