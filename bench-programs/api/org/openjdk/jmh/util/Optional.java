package org.openjdk.jmh.util;

import java.util.Objects;
import java.util.function.Supplier;

/** A value, or none. */
public class Optional<T> {
    private final T value;

    private Optional(T value) {
        this.value = value;
    }

    public static <T> Optional<T> none() {
        return new Optional<>(null);
    }

    public static <T> Optional<T> of(T value) {
        if (value == null) {
            throw new IllegalArgumentException("the value is null");
        }
        return new Optional<>(value);
    }

    /** None for null. */
    public static <T> Optional<T> eitherOf(T value) {
        return new Optional<>(value);
    }

    public T get() {
        if (value == null) {
            throw new IllegalStateException("there is no value");
        }
        return value;
    }

    public boolean hasValue() { return value != null; }
    public T orElse(T other) { return hasValue() ? value : other; }
    public T orElseGet(Supplier<T> other) { return hasValue() ? value : other.get(); }
    public Optional<T> orAnother(Optional<T> other) { return hasValue() ? this : other; }

    @Override
    public boolean equals(Object other) {
        return other instanceof Optional<?> optional && Objects.equals(value, optional.value);
    }

    @Override
    public int hashCode() {
        return Objects.hashCode(value);
    }

    @Override
    public String toString() {
        return "[" + (hasValue() ? value : "") + "]";
    }
}
