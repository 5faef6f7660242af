// modes: int default eager gcstress-eager
// gcstress: 20000
import static support.Check.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.SwitchPoint;
import java.util.function.IntUnaryOperator;

/** Compiled code that is built on what its calls have reached so far, and then meets something else. */
public class ChangingCallers {
    static final MutableCallSite SITE = new MutableCallSite(constant(1));
    static final MethodHandle TARGET = SITE.dynamicInvoker();
    static final SwitchPoint POINT = new SwitchPoint();
    static final MethodHandle GUARDED = POINT.guardWithTest(constant(10), constant(20));
    static final IntUnaryOperator[] OPERATORS = {x -> x + 1, x -> x * 3, x -> x ^ 5, x -> -x};

    static MethodHandle constant(int value) {
        return MethodHandles.constant(int.class, value);
    }

    /** The frame that changes the target must see the change at its next call. */
    static long retarget(int at, int value) throws Throwable {
        long sum = 0;
        for (int i = 0; i < 20; i++) {
            if (i == at) SITE.setTarget(constant(value));
            sum = sum * 3 + (int) TARGET.invokeExact() + (int) GUARDED.invokeExact();
        }
        return sum;
    }

    static int shared(IntUnaryOperator operator, int x) {
        return operator.applyAsInt(x);
    }

    static int caller(int which, int x) {
        return shared(OPERATORS[which], x);
    }

    static int spin() throws Throwable {
        int value;
        do value = (int) TARGET.invokeExact();
        while (value != -1);
        return value;
    }

    public static void main(String[] args) throws Throwable {
        for (int n = 0; n < 8 * HOT; n++) {
            if (n == 3 * HOT) SwitchPoint.invalidateAll(new SwitchPoint[] {POINT});
            mix(retarget(n % 1500 == 1499 ? n % 19 : -1, n));
        }
        report("call sites");

        Thread spinner = new Thread(() -> {
            try {
                show("the other thread saw", spin());
            } catch (Throwable e) {
                show(e);
            }
        });
        spinner.start();
        Thread.sleep(100);
        SITE.setTarget(constant(-1));
        MutableCallSite.syncAll(new MutableCallSite[] {SITE});
        spinner.join();

        for (int n = 0; n < HOT; n++) mix(shared(OPERATORS[n % 4], n));
        for (int which = 0; which < 3; which++) {
            int x = which;
            for (int n = 0; n < 700_000; n++) x = caller(which, x);
            mix(x);
        }
        for (int n = 0; n < HOT; n++) mix(caller(n % 4, n));
        report("receivers");
    }
}
