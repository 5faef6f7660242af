// modes: int default eager gcstress-eager

import static support.Check.*;
import static support.RawClass.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodHandles.Lookup.ClassOption;
import java.lang.invoke.SwitchPoint;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;
import support.RawClass;
import support.Reloader;

/** Dynamic constants, hidden classes and switch points. */
public class DynamicConstants {
    static final SwitchPoint POINT = new SwitchPoint();
    static final MethodHandle GUARDED =
            POINT.guardWithTest(MethodHandles.constant(int.class, 1), MethodHandles.constant(int.class, 2));
    private static int bootstraps;

    public static Object bootstrap(Lookup lookup, String name, Class<?> type) {
        bootstraps++;
        if (name.equals("fails")) throw new IllegalStateException();
        return name.equals("none") ? null : name.length();
    }

    public static class Nestmate implements IntSupplier {
        @Override
        public int getAsInt() {
            return bootstraps;
        }
    }

    static IntUnaryOperator constant(String name) throws Exception {
        RawClass raw = new RawClass();
        return raw.define(LDC, raw.dynamic("DynamicConstants", name, "I"), IRETURN);
    }

    public static void main(String[] args) throws Throwable {
        IntUnaryOperator four = constant("four");
        for (int i = 0; i < HOT; i++) mix(four.applyAsInt(i));
        show(four.applyAsInt(0), bootstraps);
        for (IntUnaryOperator failing : new IntUnaryOperator[] {constant("fails"), constant("none")}) {
            for (int i = 0; i < 2; i++) {
                try {
                    failing.applyAsInt(0);
                } catch (BootstrapMethodError e) {
                    show(e, kind(e.getCause()), bootstraps);
                }
            }
        }

        byte[] bytes = Reloader.bytesOf("DynamicConstants$Nestmate");
        Lookup hidden = MethodHandles.lookup().defineHiddenClassWithClassData(bytes, "data", true, ClassOption.NESTMATE);
        Class<?> type = hidden.lookupClass();
        show(type.isHidden(), type.getNestHost(), MethodHandles.classData(hidden, "_", String.class));
        show(((IntSupplier) type.getConstructor().newInstance()).getAsInt());

        for (int i = 0; i < 4 * HOT; i++) {
            if (i == 3 * HOT) SwitchPoint.invalidateAll(new SwitchPoint[] {POINT});
            mix((int) GUARDED.invokeExact());
        }
        report("constants and switch point");
    }
}
