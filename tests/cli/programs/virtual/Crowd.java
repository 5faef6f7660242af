import java.util.concurrent.CountDownLatch;

/** Parks so many virtual threads at once. */
public class Crowd {
    public static void main(String[] arguments) throws Exception {
        int count = Integer.parseInt(arguments[0]);
        CountDownLatch parked = new CountDownLatch(count), gate = new CountDownLatch(1), done = new CountDownLatch(count);
        for (int i = 0; i < count; i++) {
            Thread.startVirtualThread(() -> {
                parked.countDown();
                try {
                    gate.await();
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
                done.countDown();
            });
        }
        parked.await();
        gate.countDown();
        done.await();
        System.out.println("all " + count + " have parked");
    }
}
