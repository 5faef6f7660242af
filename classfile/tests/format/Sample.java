import java.io.IOException;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.List;
import java.util.function.Supplier;

/** Makes javac write each attribute that the tests decode. */
@Sample.Note(number = -7, names = {"a", "é"}, policy = RetentionPolicy.CLASS, type = int[].class, inner = @Deprecated)
public sealed class Sample<T> permits Sample.Leaf {
    static final long BIG = 1L << 40;
    static final String ODD = "a\0\ud800😀";
    List<@Typed String> 𝒳;

    @Retention(RetentionPolicy.RUNTIME)
    @interface Note {
        int number() default 42;

        String[] names();

        RetentionPolicy policy();

        Class<?> type();

        Deprecated inner();
    }

    @Target(ElementType.TYPE_USE)
    @interface Typed {}

    static final class Leaf extends Sample<String> {}

    record Point(int x, List<String> tags) {}

    static int pick(int key, @Deprecated final long[] values) throws IOException {
        try {
            switch (key) {
                case -1: return 10;
                case 1000: return (int) values[0];
                default: key += 300;
            }
        } catch (RuntimeException e) {
            throw new IOException("no value");
        }
        return key;
    }

    Supplier<Object> lambda() {
        return () -> new Object() {};
    }
}
