// flags: -Xmx32m

import static support.Check.*;

import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.WeakHashMap;

/** Weak, soft and phantom references. */
public class References {
    static final ReferenceQueue<Object> QUEUE = new ReferenceQueue<>();
    static Object strong;

    static void weak() throws InterruptedException {
        strong = new int[] {7};
        WeakReference<Object> reference = new WeakReference<>(strong, QUEUE);
        churn();
        System.gc();
        for (int i = 0; i < HOT; i++) mix(reference.get() == strong);
        report("held");
        show(reference.refersTo(strong), QUEUE.poll());
        strong = null;
        System.gc();
        show("dropped", reference.get(), QUEUE.remove() == reference, QUEUE.poll());
    }

    static void phantom() throws InterruptedException {
        strong = new Object();
        PhantomReference<Object> reference = new PhantomReference<>(strong, QUEUE);
        System.gc();
        show("phantom", reference.get(), reference.refersTo(strong));
        strong = null;
        System.gc();
        show(QUEUE.remove() == reference, reference.refersTo(null));
    }

    /** Together these are larger than the heap, so some must be cleared. */
    static void soft() {
        Reference<?>[] references = new Reference<?>[100];
        for (int i = 0; i < references.length; i++) references[i] = new SoftReference<>(new byte[1 << 20]);
        int cleared = 0;
        for (Reference<?> reference : references) cleared += reference.get() == null ? 1 : 0;
        show("soft", cleared >= 68);
    }

    static Map<Object, Integer> everyTenthKeyKept(Object[] kept) {
        Map<Object, Integer> map = new WeakHashMap<>();
        for (int i = 0; i < 10 * kept.length; i++) map.put(kept[i / 10] = new Object(), i);
        return map;
    }

    public static void main(String[] args) throws Exception {
        weak();
        phantom();
        soft();

        Object[] kept = new Object[50];
        Map<Object, Integer> map = everyTenthKeyKept(kept);
        System.gc();
        while (map.size() > kept.length) Thread.sleep(1);
        for (Object key : kept) mix(map.get(key));
        report("weak map");

        WeakReference<Object> manual = new WeakReference<>(kept, QUEUE);
        show("by hand", manual.enqueue(), manual.enqueue(), manual.get(), QUEUE.poll() == manual);
    }
}
