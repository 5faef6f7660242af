import org.openjdk.jmh.annotations.*;

/** Parameters that would be markup or a formula, if a report let them. */
@State(Scope.Benchmark)
public class Hostile {
    @Param({"<script>document.title='run'</script>", "=1+1", "a|`b`,\"c\"\n\u001b[31m", "-1"})
    String text;

    @Benchmark
    public int length() {
        if (text.equals("-1")) {
            throw new IllegalStateException("<img src=x> *@you*");
        }
        return (text.length() >> 4) << 8;
    }
}
