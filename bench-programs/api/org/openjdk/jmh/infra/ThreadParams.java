package org.openjdk.jmh.infra;

/** A thread's place among all threads, in its group, and in its subgroup: those that run the same method. */
public final class ThreadParams {
    private final int threadIndex;
    private final int threadCount;
    private final int groupIndex;
    private final int groupCount;
    private final int subgroupIndex;
    private final int subgroupCount;
    private final int groupThreadIndex;
    private final int groupThreadCount;
    private final int subgroupThreadIndex;
    private final int subgroupThreadCount;

    public ThreadParams(int threadIndex, int threadCount, int groupIndex, int groupCount, int subgroupIndex,
            int subgroupCount, int groupThreadIndex, int groupThreadCount, int subgroupThreadIndex,
            int subgroupThreadCount) {
        this.threadIndex = threadIndex;
        this.threadCount = threadCount;
        this.groupIndex = groupIndex;
        this.groupCount = groupCount;
        this.subgroupIndex = subgroupIndex;
        this.subgroupCount = subgroupCount;
        this.groupThreadIndex = groupThreadIndex;
        this.groupThreadCount = groupThreadCount;
        this.subgroupThreadIndex = subgroupThreadIndex;
        this.subgroupThreadCount = subgroupThreadCount;
    }

    public int getThreadIndex() {
        return threadIndex;
    }

    public int getThreadCount() {
        return threadCount;
    }

    public int getGroupIndex() {
        return groupIndex;
    }

    public int getGroupCount() {
        return groupCount;
    }

    public int getSubgroupIndex() {
        return subgroupIndex;
    }

    public int getSubgroupCount() {
        return subgroupCount;
    }

    public int getGroupThreadIndex() {
        return groupThreadIndex;
    }

    public int getGroupThreadCount() {
        return groupThreadCount;
    }

    public int getSubgroupThreadIndex() {
        return subgroupThreadIndex;
    }

    public int getSubgroupThreadCount() {
        return subgroupThreadCount;
    }
}
