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
    int outlived;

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
            for (int padding = 0; padding < 20; padding++) {
                padded(padding);
            }
            show("bindings that outlived an overflow", outlived, depth.get());
            return null;
        });
        show(name.isBound(), depth.isBound());
    }

    void padded(int frames) {
        if (frames == 0) {
            overflow(0);
        } else {
            padded(frames - 1);
        }
    }

    /** Goes on near the end of the stack, where the JDK's code that ends a binding overflows too. */
    void overflow(int level) {
        try {
            ScopedValue.where(depth, level + 1).run(() -> overflow(depth.get()));
        } catch (StackOverflowError e) {
            if (depth.get() != level) {
                outlived++;
            }
        }
    }

    int nest(int levels) {
        int inner = levels == 0 ? 0 : ScopedValue.where(depth, depth.get() + 1).call(() -> nest(levels - 1));
        return inner * 3 + depth.get();
    }
}
