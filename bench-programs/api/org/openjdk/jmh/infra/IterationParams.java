package org.openjdk.jmh.infra;

import java.util.Objects;
import org.openjdk.jmh.runner.IterationType;
import org.openjdk.jmh.runner.options.TimeValue;

/** The warm-up or the measured iterations. The count is 0 where the schedule is adaptive. */
public final class IterationParams {
    private final IterationType type;
    private final int count;
    private final TimeValue time;
    private final int batchSize;

    public IterationParams(IterationType type, int count, TimeValue time, int batchSize) {
        this.type = type;
        this.count = count;
        this.time = time;
        this.batchSize = batchSize;
    }

    public IterationType getType() {
        return type;
    }

    public int getCount() {
        return count;
    }

    public TimeValue getTime() {
        return time;
    }

    public int getBatchSize() {
        return batchSize;
    }

    /** As in JMH, the type does not count. */
    @Override
    public boolean equals(Object other) {
        return other instanceof IterationParams params
            && count == params.count && time.equals(params.time) && batchSize == params.batchSize;
    }

    @Override
    public int hashCode() {
        return Objects.hash(count, time, batchSize);
    }

    @Override
    public String toString() {
        return "IterationParams(" + count + ", " + time + ", " + batchSize + ")";
    }
}
