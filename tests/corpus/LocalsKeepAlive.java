// modes: int default gcstress-int
import static support.Check.*;

import java.lang.ref.WeakReference;

/** An interpreted frame keeps what its variables hold, used or not, so that a cleaner does not run too soon. */
public class LocalsKeepAlive {
    static boolean survives(WeakReference<?> reference) {
        System.gc();
        return reference.get() != null;
    }

    static boolean parameter(Object unused, WeakReference<?> reference) {
        return survives(reference);
    }

    boolean receiver() {
        return survives(new WeakReference<>(this));
    }

    public static void main(String[] args) {
        Object local = new Object();
        WeakReference<?> reference = new WeakReference<>(local);
        show("local", survives(reference));
        show("parameter", parameter(local, reference));
        show("receiver", new LocalsKeepAlive().receiver());
        local = null;
        show("cleared", survives(reference));
    }
}
