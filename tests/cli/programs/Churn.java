import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import support.Reloader;

/**
 * Defines classes without end. `drop N`, `spin N` and `hide N` let go of each, `heat N` keeps N hot ones, and `keep` all.
 * `once N` is `hide N` after one `spin`, and says in a file whether anything was unloaded.
 */
public class Churn {
    public interface GuestService {
        int serve(int x);
    }

    public static class Plain implements IntUnaryOperator {
        public int applyAsInt(int x) {
            return x * 31 + "literal 00000000".length();
        }
    }

    public static class Guest implements IntUnaryOperator {
        public int applyAsInt(int x) {
            return x * 37 + "literal 00000000".length();
        }

        public static int spin(int x) {
            for (int i = 0; i < 30_000; i++) x = x * 37 + (i % 1000 == 0 ? new int[i % 7 * 100].clone().length : i);
            return x;
        }

        public static int work(int seed) throws Throwable {
            IntUnaryOperator lambda = x -> x + seed;
            Class<?>[] services = {GuestService.class};
            Object proxy = Proxy.newProxyInstance(Guest.class.getClassLoader(), services, (self, method, all) -> all[0]);
            int sum = ((GuestService) proxy).serve(lambda.applyAsInt(1)) + ("#" + seed + new Guest()).indexOf('#');
            MethodType type = MethodType.methodType(int.class, int.class);
            return (int) MethodHandles.lookup().findVirtual(Guest.class, "applyAsInt", type).invoke(new Guest(), sum);
        }
    }

    static byte[] guest, plain;

    static byte[] bytesOf(String name) throws Exception {
        try (var file = Churn.class.getResourceAsStream(name + ".class")) {
            return file.readAllBytes();
        }
    }

    /** Each copy has a literal of its own. */
    static byte[] numbered(byte[] template, int number) {
        String text = new String(template, StandardCharsets.ISO_8859_1);
        return text.replace("00000000", Integer.toHexString(number | 1 << 31)).getBytes(StandardCharsets.ISO_8859_1);
    }

    static Class<?> inOwnLoader(int number) {
        return new Reloader("Churn$Guest").define("Churn$Guest", numbered(guest, number));
    }

    static Class<?> hidden(int number) throws Exception {
        return MethodHandles.lookup().defineHiddenClass(numbered(plain, number), true).lookupClass();
    }

    static int heat(Class<?> guest, int calls) throws Exception {
        IntUnaryOperator operator = (IntUnaryOperator) guest.getConstructor().newInstance();
        int x = 0;
        for (int call = 0; call < calls; call++) {
            x = operator.applyAsInt(x);
        }
        return x;
    }

    static int call(Class<?> guest, String method, int seed) throws Exception {
        return (int) guest.getMethod(method, int.class).invoke(null, seed);
    }

    public static void main(String[] args) throws Throwable {
        guest = bytesOf("Churn$Guest");
        plain = bytesOf("Churn$Plain");
        int count = Integer.parseInt(args[1]);
        List<Class<?>> kept = new ArrayList<>();
        int sum = 0;
        try {
            for (int number = 0; number < count; number++) {
                switch (args[0]) {
                    case "drop" -> sum += call(inOwnLoader(number), "work", number);
                    case "spin" -> sum += call(inOwnLoader(number), "spin", call(inOwnLoader(number), "work", number));
                    case "hide" -> sum += heat(hidden(number), 10);
                    case "once" -> sum += number == 0 ? call(inOwnLoader(0), "spin", 0) : heat(hidden(number), 10);
                    case "keep" -> kept.add(inOwnLoader(number));
                    default -> {
                        kept.add(hidden(number));
                        sum += heat(kept.get(number), 3000);
                    }
                }
            }
        } catch (OutOfMemoryError error) {
            kept.clear();
            System.out.println(error);
            sum = heat(inOwnLoader(0), 1);
        }
        System.out.println("sum " + sum);
        boolean hasUnloaded = ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount() > 0;
        System.out.println("unloaded " + hasUnloaded);
        if (args[0].equals("once")) Files.writeString(Path.of("unloaded"), String.valueOf(hasUnloaded));
    }
}
