// jdk: 25
// modes: int default eager gcstress-eager
import static support.Check.HOT;
import static support.Check.mix;
import static support.Check.report;
import static support.Check.show;

/** Scoped values, in a program whose main is an instance method without arguments. */
class ScopedValues {
    final ScopedValue<Integer> depth = ScopedValue.newInstance();
    final ScopedValue<String> name = ScopedValue.newInstance();

    void main() throws Exception {
        show(name.isBound(), name.orElse("none"));
        ScopedValue.where(name, "outer").where(depth, 0).call(() -> {
            for (int i = 0; i < HOT; i++) {
                mix(nest(i % 20));
            }
            report("nested");
            Thread.startVirtualThread(() -> show("in another thread", name.isBound())).join();
            try {
                nest(Integer.MAX_VALUE);
            } catch (StackOverflowError e) {
                show("after an overflow", depth.get(), name.get());
            }
            return null;
        });
        show(name.isBound(), depth.isBound());
    }

    int nest(int levels) {
        int inner = levels == 0 ? 0 : ScopedValue.where(depth, depth.get() + 1).call(() -> nest(levels - 1));
        return inner * 3 + depth.get();
    }
}
