import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** Uncontended locks: transfers under nested monitors, with a journal behind a lock and concurrent counters. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@State(Scope.Thread)
public class BankLocks {
    private static final class Account {
        private final int id;
        private long balance = 1000;

        Account(int id) {
            this.id = id;
        }

        synchronized boolean withdraw(long amount) {
            if (balance < amount) {
                return false;
            }
            balance -= amount;
            return true;
        }

        synchronized void deposit(long amount) {
            balance += amount;
        }

        synchronized long balance() {
            return balance;
        }
    }

    private static final int ACCOUNTS = 50;

    private final int[] parties = new Random(1).ints(2000, 0, ACCOUNTS).toArray();
    private final Map<Integer, Account> accounts = new ConcurrentHashMap<>();
    private final AtomicLong refused = new AtomicLong();
    private final Lock journalLock = new ReentrantLock();
    private long journal;

    @Benchmark
    public long settle() {
        accounts.clear();
        refused.set(0);
        journal = 0;
        for (int i = 0; i < parties.length; i += 2) {
            transfer(account(parties[i]), account(parties[i + 1]), i % 400);
        }
        return journal + refused.get() + account(0).balance();
    }

    private Account account(int id) {
        return accounts.computeIfAbsent(id, Account::new);
    }

    private void transfer(Account from, Account to, long amount) {
        synchronized (from.id < to.id ? from : to) {
            synchronized (from.id < to.id ? to : from) {
                if (!from.withdraw(amount)) {
                    refused.incrementAndGet();
                    return;
                }
                to.deposit(amount);
            }
        }
        journalLock.lock();
        try {
            journal = journal * 31 + amount;
        } finally {
            journalLock.unlock();
        }
    }
}
