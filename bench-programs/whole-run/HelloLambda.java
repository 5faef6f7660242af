import java.util.function.IntFunction;

/** Start-up with a lambda and a string concatenation, for which the JDK generates classes as it runs. */
public class HelloLambda {
    public static void main(String[] args) {
        String name = args.length == 0 ? "world" : args[0];
        IntFunction<String> greeting = number -> "Hello, " + name + " number " + number;
        System.out.println(greeting.apply(args.length));
    }
}
