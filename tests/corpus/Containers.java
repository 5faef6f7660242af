import static support.Check.*;

import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.ConcurrentModificationException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.TreeMap;
import java.util.TreeSet;

/** The library's collections, sorts and big numbers, as a broad sample of ordinary code. */
public class Containers {
    public static void main(String[] args) {
        Random random = new Random(1);
        for (Map<Long, Integer> map : List.<Map<Long,
                Integer>>of(new HashMap<>(), new LinkedHashMap<>(), new TreeMap<>())) {
            for (int i = 0; i < HOT; i++) {
                // These keys have few hashes between them, so the hash maps' buckets become trees.
                long key = random.nextInt(500) * 0x100000001L ^ i % 4;
                if (i % 3 == 0) map.remove(key); else map.put(key, i);
            }
            show(kind(map), map.size(), map.hashCode());
        }

        List<Integer> list = new ArrayList<>();
        for (Collection<Integer> collection : List.of(list, new LinkedList<Integer>(), new ArrayDeque<Integer>(),
                new PriorityQueue<Integer>(), new TreeSet<Integer>())) {
            for (int i = 0; i < HOT; i++) collection.add(random.nextInt(1000));
            for (int i = 0; i < 20; i++) collection.remove(i);
            for (int value : collection) mix(value);
            report(kind(collection));
        }
        Collections.sort(list);
        show(list.hashCode(), Collections.binarySearch(list, 500));
        try {
            for (Integer value : list) list.remove(value);
        } catch (ConcurrentModificationException e) {
            show(kind(e));
        }

        double[] doubles = Arrays.copyOf(DOUBLES, HOT);
        for (int i = DOUBLES.length; i < HOT; i++) doubles[i] = random.nextDouble() - 0.5;
        Arrays.sort(doubles);
        show(Arrays.hashCode(doubles));

        BitSet composite = new BitSet();
        for (int p = 2; p < 100; p = composite.nextClearBit(p + 1)) {
            for (int multiple = p * p; multiple < 10_000; multiple += p) composite.set(multiple);
        }
        show(composite.cardinality());

        BigInteger factorial = BigInteger.ONE;
        for (int i = 2; i <= 300; i++) factorial = factorial.multiply(BigInteger.valueOf(i));
        show(factorial.toString().hashCode(),
                BigInteger.TWO.modPow(factorial, BigInteger.TEN.pow(40).add(BigInteger.ONE)));
    }
}
