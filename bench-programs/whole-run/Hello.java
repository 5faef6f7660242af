/** The least that a program can do: a measure of start-up. */
public class Hello {
    public static void main(String[] args) {
        System.out.println("Hello, world");
    }
}
