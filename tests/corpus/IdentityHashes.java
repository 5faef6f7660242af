// flags: -Xmx32m

import static support.Check.*;

import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;

/** An identity hash stays the same through moves and through every state of the object's lock. */
public class IdentityHashes {
    static int hashThenLock(Object object) {
        int hash = object.hashCode();
        synchronized (object) {
            return object.hashCode() == hash ? hash : -1;
        }
    }

    static int lockThenHash(Object object) {
        synchronized (object) {
            synchronized (object) {
                return System.identityHashCode(object);
            }
        }
    }

    static int waitThenHash(Object object) throws InterruptedException {
        synchronized (object) {
            object.wait(1);
            return object.hashCode();
        }
    }

    public static void main(String[] args) throws Exception {
        Object[] objects = new Object[HOT];
        int[] hashes = new int[HOT];
        Map<Object, Integer> positions = new IdentityHashMap<>();
        for (int i = 0; i < HOT; i++) {
            Object object = objects[i] = i % 2 == 0 ? new Object() : new byte[i % 9];
            hashes[i] = i % 500 == 0 ? waitThenHash(object) : i % 3 == 0 ? hashThenLock(object) : lockThenHash(object);
            positions.put(object, i);
        }
        int ofClass = IdentityHashes.class.hashCode();
        synchronized (objects[1]) {
            churn();
            System.gc();
        }

        int stable = 0;
        Set<Integer> distinct = new HashSet<>();
        for (int i = 0; i < HOT; i++) {
            if (hashes[i] >= 0 && hashThenLock(objects[i]) == hashes[i] && positions.get(objects[i]) == i) stable++;
            distinct.add(hashes[i]);
        }
        show("stable", stable, ofClass == IdentityHashes.class.hashCode());
        show("spread", distinct.size() > HOT * 9 / 10);
        show("null", System.identityHashCode(null));

        synchronized (hashes) {
            int[] copy = hashes.clone();
            show("a clone has its own header", !Thread.holdsLock(copy));
        }
    }
}
