package org.openjdk.jmh.runner.options;

import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** A length of time. */
public final class TimeValue {
    public static final TimeValue NONE = seconds(0);

    /** In the order of {@link TimeUnit}'s constants. */
    private static final String[] LABELS = {"ns", "us", "ms", "s", "min", "hr", "day"};

    private final long time;
    private final TimeUnit timeUnit;

    public TimeValue(long time, TimeUnit timeUnit) {
        this.time = time;
        this.timeUnit = timeUnit;
    }

    public static TimeValue nanoseconds(long time) {
        return new TimeValue(time, TimeUnit.NANOSECONDS);
    }

    public static TimeValue microseconds(long time) {
        return new TimeValue(time, TimeUnit.MICROSECONDS);
    }

    public static TimeValue milliseconds(long time) {
        return new TimeValue(time, TimeUnit.MILLISECONDS);
    }

    public static TimeValue seconds(long time) {
        return new TimeValue(time, TimeUnit.SECONDS);
    }

    public static TimeValue minutes(long time) {
        return new TimeValue(time, TimeUnit.MINUTES);
    }

    public static TimeValue hours(long time) {
        return new TimeValue(time, TimeUnit.HOURS);
    }

    public static TimeValue days(long time) {
        return new TimeValue(time, TimeUnit.DAYS);
    }

    /** Reads a whole number, then a unit or none for seconds. */
    public static TimeValue fromString(String text) {
        String plain = text.replace(" ", "").toLowerCase(Locale.ROOT);
        for (TimeUnit unit : TimeUnit.values()) {
            String label = unit == TimeUnit.MINUTES && plain.endsWith("m") ? "m" : tuToString(unit);
            if (plain.endsWith(label)) {
                return new TimeValue(Long.parseLong(plain.substring(0, plain.length() - label.length())), unit);
            }
        }
        return seconds(Long.parseLong(plain));
    }

    public static TimeValue valueOf(String text) {
        return fromString(text);
    }

    public static String tuToString(TimeUnit unit) {
        return LABELS[unit.ordinal()];
    }

    public long getTime() {
        return time;
    }

    public TimeUnit getTimeUnit() {
        return timeUnit;
    }

    public long convertTo(TimeUnit unit) {
        return unit.convert(time, timeUnit);
    }

    public void sleep() throws InterruptedException {
        timeUnit.sleep(time);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof TimeValue value && time == value.time && timeUnit == value.timeUnit;
    }

    @Override
    public int hashCode() {
        return Long.hashCode(time) * 31 + timeUnit.ordinal();
    }

    @Override
    public String toString() {
        return time == 0 ? "single-shot" : time + " " + tuToString(timeUnit);
    }
}
