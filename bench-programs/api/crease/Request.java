package crease;

import java.io.DataInputStream;
import java.io.IOException;

/** One iteration that the parent asks for. */
final class Request {
    /** In the order of {@code Kind} in {@code src/bench/run/protocol.rs}. */
    enum Kind {
        /** Long and short batches, for a time. */
        WARM_UP,
        /** Long batches, for a time. */
        MEASURE,
        /** Single batches timed at random, for a time. */
        SAMPLE,
        /** Exactly one batch. */
        SHOT,
    }

    private static final Kind[] KINDS = Kind.values();

    final Kind kind;
    final boolean isMeasured;
    final long nanos;
    final int batchSize;

    private Request(Kind kind, DataInputStream in) throws IOException {
        this.kind = kind;
        isMeasured = in.readBoolean();
        nanos = in.readLong();
        batchSize = in.readInt();
    }

    /** Null when the parent has no more to ask. */
    static Request read(DataInputStream in) throws IOException {
        int kind = in.read();
        return kind == -1 ? null : new Request(KINDS[kind], in);
    }
}
