import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.LongFunction;

/** Uses the constants and attributes that came after Java 1.3. */
public class Subject implements Callable<Object> {
    sealed interface Shape permits Box, Dot {
        private int secret() {
            return 3;
        }

        default int size() {
            return secret() + unit();
        }

        static int unit() {
            return 1;
        }
    }

    record Box(int width, List<String> tags) implements Shape {
        @Override
        public int size() {
            return Shape.super.size() * width;
        }
    }

    enum Dot implements Shape { SMALL, LARGE }

    private long calls;

    @Deprecated(since = "1")
    static <T extends Shape> int measure(T shape, String... names) {
        List<String> all = List.of(names);
        return shape instanceof Box box && box.tags().equals(all) ? box.size() : Dot.class.isInstance(shape) ? 1 : 0;
    }

    @Override
    public Object call() throws Exception {
        LongFunction<Shape> make = n -> new Box((int) (n > calls++ ? n : 0), List.of("a"));
        try (AutoCloseable resource = new AutoCloseable() {
            @Override
            public void close() {
                calls--;
            }
        }) {
            return measure(make.apply(2), "a") + measure(Dot.LARGE) + calls;
        } catch (IllegalStateException | ArithmeticException e) {
            return e.getMessage();
        }
    }
}
