import java.io.IOException;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.LinkedList;
import java.util.List;
import java.util.concurrent.Callable;

/** Uses most instructions, in the language of Java 1.3, so that it can be compiled to any version. */
public class Subject extends AbstractList implements Callable, Cloneable {
    interface Shape {
        int SIDES = 4;

        double area(long scale);
    }

    abstract static class Base implements Shape {
        protected abstract float ratio();
    }

    class Square extends Base {
        protected float ratio() {
            return small / 2f;
        }

        public double area(long scale) {
            return ratio() * scale * SIDES;
        }
    }

    static final long BIG = 1L << 40;
    static final String[] WORDS = {"é", "a\0b"};
    static int count;
    private byte small = 7;
    volatile double total;

    public Subject() {
        this(count > 0 ? new StringBuffer(count == 1 ? "a" : "b") : null, 3);
    }

    Subject(Object ignored, long start) {
        total = start;
    }

    public Object get(int index) {
        return WORDS[index];
    }

    public synchronized int size() {
        return modCount++ + ((Subject) (Object) this).modCount;
    }

    static long numbers(int i, long l, float f, double d) {
        i += (byte) (i << 3 ^ i >>> 1) + (char) -i % 7 + (short) (i | 300);
        l = l * i - (l >> i & BIG) / 3 + (long) f;
        f = -f * i + (float) d - l;
        d = d / f + l % 5 + (int) d;
        return l < 0 || f > 1 || d <= 2 ? l : (long) d;
    }

    static int arrays(int n) {
        long[] longs = {1, n};
        boolean[] flags = new boolean[n];
        char[][] grid = new char[n][2];
        Object[] mixed = n > 1 ? (Object[]) grid : new String[n][];
        byte[] bytes = {1};
        double[] doubles = {n};
        for (int i = 0; i < n; i++) {
            flags[i] = i == 1;
            grid[i][1] += longs[i & 1]++ + bytes[0]-- + (doubles[0] *= 2);
        }
        return mixed.length + (flags[1] ? grid[1][1] : ((long[]) longs.clone()).length);
    }

    static int switches(int key) {
        switch (key) {
            case 1: key += 1000;
            case 2: break;
            case 3: return -1;
        }
        switch (key) {
            case -7: return 1;
            case 1001: return 2;
            default: return key;
        }
    }

    int cleanUp(Object lock, int n) throws IOException {
        long kept = n;
        for (int i = 0; i < 3; i++) {
            try {
                try {
                    synchronized (lock) {
                        if (i == n) throw new IOException();
                        if (i > 1) return (int) kept;
                    }
                } finally {
                    try {
                        kept += 6 / i;
                    } finally {
                        count++;
                        if (i == 0) continue;
                    }
                }
            } catch (IOException e) {
                float f = i;
                total += f;
            } finally {
                small++;
            }
        }
        return 0;
    }

    public Object call() throws Exception {
        List list;
        if (size() > 1) list = new LinkedList(); else list = new ArrayList();
        Shape shape = new Square();
        list.add(super.clone() instanceof Subject ? get(0) : null);
        list.add(new Long(numbers(5, 6, 7, 8) + arrays(3) + switches(1) + cleanUp(list, 1)));
        return list + " " + shape.area(2) + total;
    }
}
