package crease;

import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.Control;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.infra.ThreadParams;
import org.openjdk.jmh.runner.IterationType;
import org.openjdk.jmh.runner.options.TimeValue;

/** What the threads of one fork have in common: the settings, the parameters and the shared states. */
final class Trial extends BenchmarkParams {
    final String jdkVersion = System.getProperty("java.version", "");
    final String vmName = System.getProperty("java.vm.name", "");
    final String vmVersion = System.getProperty("java.vm.version", "");
    final Control control = new Control();

    private final Map<String, String> settings = new HashMap<>();
    private final List<String> jvmArgs = new ArrayList<>();
    private final Map<String, String> params;
    private final String[] roles;
    private final int[] threadsOfRoles;
    private final Map<List<Object>, Shared> shared = new HashMap<>();
    private final IterationParams warmup;
    private final IterationParams measurement;

    /** The arguments are names and values in turn, from {@code Case::driver_arguments}. Any may be left out. */
    Trial(String[] arguments, Map<String, String> params, String[] roles, int[] threadsOfRoles) {
        for (int i = 0; i < arguments.length; i += 2) {
            if (arguments[i].equals("jvmArg")) {
                jvmArgs.add(arguments[i + 1]);
            } else {
                settings.put(arguments[i], arguments[i + 1]);
            }
        }
        this.params = params;
        this.roles = roles;
        this.threadsOfRoles = threadsOfRoles;
        warmup = iterations(IterationType.WARMUP);
        measurement = iterations(IterationType.MEASUREMENT);
    }

    /** Every thread's place: group by group, and within a group method by method. */
    List<ThreadParams> threads() {
        List<ThreadParams> threads = new ArrayList<>();
        int groups = number("groups");
        for (int group = 0; group < groups; group++) {
            int inGroup = 0;
            for (int role = 0; role < roles.length; role++) {
                for (int inRole = 0; inRole < threadsOfRoles[role]; inRole++) {
                    threads.add(new ThreadParams(threads.size(), getThreads(), group, groups, role, roles.length,
                        inGroup++, getThreads() / groups, inRole, threadsOfRoles[role]));
                }
            }
        }
        return threads;
    }

    /** What a fixture of the trial sees as the current iteration. */
    IterationParams firstIteration() {
        return settings.getOrDefault("warmsUp", "true").equals("true") ? warmup : measurement;
    }

    /** By how many bytes this fork is to move the benchmark's objects. */
    int shift() {
        return number("shift");
    }

    synchronized Shared shared(String stateClass, int group) {
        List<Object> key = List.of(stateClass, group);
        shared.putIfAbsent(key, new Shared());
        return shared.get(key);
    }

    private IterationParams iterations(IterationType type) {
        String name = type.name();
        return new IterationParams(type, number(name.concat(".count")), time(name.concat(".time")),
            number(name.concat(".batchSize")));
    }

    private int number(String name) {
        return Integer.parseInt(settings.getOrDefault(name, "1"));
    }

    private TimeValue time(String name) {
        return TimeValue.fromString(settings.getOrDefault(name, "0"));
    }

    @Override
    public String getBenchmark() {
        return settings.getOrDefault("benchmark", "");
    }

    @Override
    public Mode getMode() {
        return Mode.deepValueOf(settings.getOrDefault("mode", "thrpt"));
    }

    @Override
    public TimeUnit getTimeUnit() {
        return TimeUnit.valueOf(settings.getOrDefault("unit", "SECONDS"));
    }

    @Override
    public int getOpsPerInvocation() {
        return number("operations");
    }

    @Override
    public int getForks() {
        return number("forks");
    }

    @Override
    public int getWarmupForks() {
        return number("warmupForks");
    }

    @Override
    public IterationParams getWarmup() {
        return warmup;
    }

    @Override
    public IterationParams getMeasurement() {
        return measurement;
    }

    @Override
    public TimeValue getTimeout() {
        return time("timeout");
    }

    @Override
    public boolean shouldSynchIterations() {
        return getMode() != Mode.SingleShotTime;
    }

    @Override
    public int getThreads() {
        int threads = 0;
        for (int count : threadsOfRoles) {
            threads += count;
        }
        return threads * number("groups");
    }

    @Override
    public int[] getThreadGroups() {
        return threadsOfRoles.clone();
    }

    @Override
    public Collection<String> getThreadGroupLabels() {
        return roles.length == 1 ? List.of() : List.of(roles);
    }

    @Override
    public Collection<String> getParamsKeys() {
        return List.copyOf(params.keySet());
    }

    @Override
    public String getParam(String key) {
        return params.get(key);
    }

    @Override
    public String getJvm() {
        return settings.getOrDefault("jvm", "");
    }

    @Override
    public Collection<String> getJvmArgs() {
        return List.copyOf(jvmArgs);
    }

    @Override
    public String getJdkVersion() {
        return jdkVersion;
    }

    @Override
    public String getVmName() {
        return vmName;
    }

    @Override
    public String getVmVersion() {
        return vmVersion;
    }

    @Override
    public String id() {
        StringBuilder id = new StringBuilder(getBenchmark()).append('-').append(getMode());
        for (Map.Entry<String, String> param : params.entrySet()) {
            id.append('-').append(param.getKey()).append('-').append(param.getValue());
        }
        return URLEncoder.encode(id.toString(), StandardCharsets.UTF_8);
    }
}
