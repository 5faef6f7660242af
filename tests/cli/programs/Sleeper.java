/** Holds a lock that another thread wants, until a signal ends it. */
public class Sleeper {
    static synchronized void want() {}

    public static synchronized void main(String[] args) throws InterruptedException {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        Thread rival = new Thread(Sleeper::want);
        rival.start();
        while (rival.getState() != Thread.State.BLOCKED) Thread.yield();
        System.out.println("ready");
        Thread.sleep(120_000);
    }
}
