package crease;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.TreeMap;

/**
 * The child's half of {@code crease bench}; {@code src/bench/run/protocol.rs} is the other. Each benchmark gets a
 * generated subclass. Nothing in this package is an API for benchmarks to use.
 *
 * <p>Standard input is a socket, which carries requests and replies, so a benchmark may print what it likes. The
 * package uses no lambdas or string concatenation, whose linkage would keep the JIT busy beside the benchmark.
 */
public abstract class Driver {
    static final int DONE = 1;
    private static final int FAILED = 2;

    private final DataInputStream requests =
        new DataInputStream(new BufferedInputStream(new FileInputStream(FileDescriptor.in)));
    private final DataOutputStream replies =
        new DataOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.in)));

    /** A worker for the n-th method of the benchmark; only a {@code @Group} has several. */
    protected abstract Worker newWorker(int role);

    /** Answers requests until the last, then ends the process, whatever threads the benchmark has left running. */
    protected final void serve(String[] settings, String[] roles, int[] threadsOfRoles) {
        try {
            System.setIn(new ByteArrayInputStream(new byte[0]));
            Map<String, String> params = new TreeMap<>();
            for (int left = requests.readInt(); left > 0; left--) {
                params.put(readText(), readText());
            }
            Trial trial = new Trial(settings, params, roles, threadsOfRoles);
            Team team = new Team(this, trial);
            replies.write(DONE);
            writeText(trial.jdkVersion);
            writeText(trial.vmName);
            writeText(trial.vmVersion);
            replies.flush();
            // The parent says when, so that it can tell the JVM's start from the benchmark's.
            requests.readByte();
            team.perform(Worker.Step.SET_UP_TRIAL);
            replies.write(DONE);
            replies.flush();
            for (Request request = Request.read(requests); request != null; request = Request.read(requests)) {
                team.iterate(request);
                team.report(replies);
                replies.flush();
            }
            team.perform(Worker.Step.TEAR_DOWN_TRIAL);
            replies.write(DONE);
            replies.flush();
        } catch (Throwable failure) {
            fail(failure);
        }
        System.exit(0);
    }

    /** Reports the first failure on any thread, and does not return. */
    final synchronized void fail(Throwable failure) {
        try {
            StringWriter trace = new StringWriter();
            failure.printStackTrace(new PrintWriter(trace));
            replies.write(FAILED);
            writeText(trace.toString());
            replies.flush();
        } catch (IOException parentIsGone) {
            failure.printStackTrace();
        } finally {
            System.exit(1);
        }
    }

    private String readText() throws IOException {
        byte[] bytes = new byte[requests.readInt()];
        requests.readFully(bytes);
        return new String(bytes, StandardCharsets.UTF_8);
    }

    private void writeText(String text) throws IOException {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        replies.writeInt(bytes.length);
        replies.write(bytes);
    }
}
