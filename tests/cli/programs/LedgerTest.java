import static org.hamcrest.CoreMatchers.containsString;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assume.assumeTrue;

import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.FixMethodOrder;
import org.junit.Ignore;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.junit.runner.RunWith;
import org.junit.runners.MethodSorters;
import org.junit.runners.Parameterized;

/** A JUnit 4 run with parameters, a rule, a time limit, a skip and a failure, whose trace JUnit prints. */
@RunWith(Parameterized.class)
@FixMethodOrder(MethodSorters.NAME_ASCENDING)
public class LedgerTest {
    @Rule
    public final TemporaryFolder folder = new TemporaryFolder();

    private final BigDecimal amount;

    public LedgerTest(String amount) {
        this.amount = new BigDecimal(amount);
    }

    @Parameterized.Parameters(name = "{0}")
    public static List<String> amounts() {
        return List.of("0.10", "-7", "1e3");
    }

    @Test(timeout = 120_000)
    public void survivesAFile() throws Exception {
        Path file = Files.writeString(folder.newFile().toPath(), amount.toString());
        assertEquals(amount, new BigDecimal(Files.readString(file)));
    }

    @Test
    public void hasNoThird() {
        Exception thrown = assertThrows(ArithmeticException.class, () -> amount.divide(new BigDecimal(3)));
        assertThat(thrown.getMessage(), containsString("Non-terminating"));
    }

    @Test
    public void failsWhenNegative() {
        assumeTrue(amount.scale() >= 0);
        assertEquals(amount.abs(), amount);
    }

    @Ignore("to be counted as ignored")
    @Test
    public void isIgnored() {
        throw new AssertionError();
    }
}
