import java.util.concurrent.locks.ReentrantLock;

/** Threads in each state, three of them in a deadlock. It ends with its standard input. */
public class Tangle {
    static final Object WAITED = new int[0], HELD = new StringBuilder();
    static final ReentrantLock LOCK = new ReentrantLock();
    static volatile boolean isLocked;

    enum Part implements Runnable {
        SLEEPER(Thread.State.TIMED_WAITING), WAITER(Thread.State.WAITING), FIRST(Thread.State.TIMED_WAITING),
        SECOND(Thread.State.BLOCKED), BEHIND(Thread.State.BLOCKED);

        final Thread.State state;

        Part(Thread.State state) { this.state = state; }

        public void run() {
            try {
                switch (this) {
                    case SLEEPER -> sleep();
                    case WAITER -> { synchronized (WAITED) { WAITED.wait(); } }
                    case FIRST -> { synchronized (HELD) { while (!isLocked) Thread.sleep(1); LOCK.lock(); } }
                    case SECOND -> { LOCK.lock(); isLocked = true; synchronized (HELD) {} }
                    case BEHIND -> { synchronized (HELD) {} }
                }
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
    }

    static synchronized void sleep() throws InterruptedException {
        Thread.sleep(Long.MAX_VALUE);
    }

    public static void main(String[] args) throws Exception {
        Thread first = null;
        for (Part part : Part.values()) {
            Thread thread = new Thread(part, "part " + part);
            thread.setDaemon(true);
            thread.start();
            while (thread.getState() != part.state) Thread.yield();
            if (part == Part.FIRST) first = thread;
        }
        while (first.getState() != Thread.State.WAITING) Thread.yield();
        System.out.println("ready");
        System.in.read();
    }
}
