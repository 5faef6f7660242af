import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** Mixes two tracks of short samples in fixed point: widen, multiply, shift and narrow. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@State(Scope.Thread)
public class AudioMix {
    private final short[] voice = randomTrack(1);
    private final short[] music = randomTrack(2);
    private final short[] mixed = new short[voice.length];
    private int voiceGain = 180;

    private static short[] randomTrack(long seed) {
        Random random = new Random(seed);
        short[] track = new short[24_000];
        for (int i = 0; i < track.length; i++) {
            track[i] = (short) random.nextInt();
        }
        return track;
    }

    @Benchmark
    public int mix() {
        int musicGain = 256 - voiceGain;
        for (int i = 0; i < mixed.length; i++) {
            mixed[i] = (short) ((voice[i] * voiceGain + music[i] * musicGain) >> 8);
        }
        return mixed[0] + mixed[mixed.length - 1];
    }
}
