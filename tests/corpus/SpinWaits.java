// modes: default eager
import static support.Check.*;

/** A loop that calls {@code onSpinWait} sees a plain field change, however long it has been compiled. */
public class SpinWaits {
    static boolean isReady;

    public static void main(String[] args) throws Exception {
        Thread spinner = new Thread(() -> {
            while (!isReady) Thread.onSpinWait();
        });
        spinner.start();
        Thread.sleep(400);
        isReady = true;
        spinner.join();
        show("ended");
    }
}
