import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.spi.ToolProvider;

/** A javac that stays warm. Each line of input holds its arguments, between tabs; each line of output, its status. */
final class CompileServer {
    private CompileServer() {}

    public static void main(String[] args) throws IOException {
        ToolProvider javac = ToolProvider.findFirst("javac").orElseThrow();
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String request = requests.readLine(); request != null; request = requests.readLine()) {
            System.out.println(javac.run(System.err, System.err, request.split("\t")));
        }
    }
}
