/** The least a VM must do: boot, and print. */
public class Hello {
    public static void main(String[] args) {
        System.out.println("Hello, world");
        System.out.println(args.length);
    }
}
