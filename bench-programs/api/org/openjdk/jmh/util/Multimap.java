package org.openjdk.jmh.util;

import java.util.Collection;
import java.util.Map;

/** A map with several values for each key. */
public interface Multimap<K, V> {
    void put(K key, V value);

    void putAll(K key, Collection<V> values);

    void merge(Multimap<K, V> other);

    Collection<V> get(K key);

    Collection<K> keys();

    Collection<V> values();

    Collection<Map.Entry<K, Collection<V>>> entrySet();

    boolean isEmpty();

    void remove(K key);

    void clear();
}
