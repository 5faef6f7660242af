import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;

/**
 * Changes one byte of a class file, links it and, if that succeeds, runs the program that it is part of. The arguments
 * are the first mutant's number, the end of the range, and the folders that each hold a program called Subject.
 * A mutant's line is its description, the verdict and the result, with tabs between. If one does not finish, the line
 * says so and the process ends.
 */
public class Mutants {
    record Seed(String folder, String name, Map<String, byte[]> program) {}

    static class Loader extends ClassLoader {
        final Map<String, byte[]> files;

        Loader(Map<String, byte[]> files) {
            super(null);
            this.files = files;
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            byte[] bytes = files.get(name);
            if (bytes == null) throw new ClassNotFoundException(name);
            return defineClass(name, bytes, 0, bytes.length);
        }
    }

    static volatile String result;

    public static void main(String[] args) throws Exception {
        List<Seed> seeds = new ArrayList<>();
        for (int i = 2; i < args.length; i++) addSeeds(args[i], seeds);
        for (int number = Integer.parseInt(args[0]); number < Integer.parseInt(args[1]); number++) {
            SplittableRandom random = new SplittableRandom(number);
            Seed seed = seeds.get(random.nextInt(seeds.size()));
            byte[] bytes = seed.program.get(seed.name).clone();
            // The constant pool comes first, and would otherwise get most of the changes.
            int position = Math.max(random.nextInt(bytes.length), random.nextInt(bytes.length));
            bytes[position] = switch (random.nextInt(3)) {
                case 0 -> (byte) (bytes[position] ^ (1 << random.nextInt(8)));
                case 1 -> (byte) (bytes[position] + (random.nextBoolean() ? 1 : -1));
                default -> (byte) (bytes[position] + random.nextInt(1, 256));
            };
            System.out.print(number + ": " + seed.folder + "/" + seed.name + "[" + position + "] = " + bytes[position]);
            Map<String, byte[]> program = new HashMap<>(seed.program);
            program.put(seed.name, bytes);
            System.out.println(judge(new Loader(program), seed.name));
            if (result == null) Runtime.getRuntime().halt(0);
        }
    }

    static void addSeeds(String folder, List<Seed> seeds) throws IOException {
        Map<String, byte[]> program = new HashMap<>();
        for (Path file : Files.list(Path.of(folder)).sorted().toList()) {
            String name = file.getFileName().toString().replace(".class", "");
            program.put(name, Files.readAllBytes(file));
            // A larger file is chosen more often.
            for (int size = 0; size < program.get(name).length; size += 500) seeds.add(new Seed(folder, name, program));
        }
    }

    static String judge(Loader loader, String name) throws Exception {
        result = "";
        try {
            // Reflection links a class without initialising it.
            loader.loadClass(name).getFields();
        } catch (LinkageError | SecurityException refusal) {
            return "\t" + refusal.getClass().getSimpleName() + "\t" + refusal.toString().lines().findFirst().get();
        }
        result = null;
        Thread runner = new Thread(() -> result = run(loader));
        runner.start();
        runner.join(3000);
        return "\tlinked\t" + (result == null ? "does not finish" : result);
    }

    static String run(Loader loader) {
        try {
            Object subject = loader.loadClass("Subject").getConstructor().newInstance();
            return Integer.toHexString(String.valueOf(((Callable<?>) subject).call()).hashCode());
        } catch (Throwable thrown) {
            return thrown.getClass().getName();
        }
    }
}
