/** Runs the programs whose classes are named, and prints a line for each: its name and its checksum. */
final class Driver {
    private Driver() {}

    public static void main(String[] names) throws ReflectiveOperationException {
        for (String name : names) {
            Program program = (Program) Class.forName(name).getDeclaredConstructor().newInstance();
            System.out.println(name.concat(" ").concat(Long.toHexString(run(program))));
        }
    }

    private static long run(Program program) {
        Input input = new Input(program);
        long checksum = 0;
        // The late turns are enough to get the program compiled again after it has been deoptimised.
        for (int turn = 0; turn < 2 * program.earlyTurns + 8; turn++) {
            input.begin(turn);
            long result;
            try {
                result = program.turn(input);
            } catch (RuntimeException e) {
                result = Checksum.of(e);
            }
            checksum = ((checksum * 31 + result) * 31 + input.checksum()) * 31 + Checksum.takeStatics();
            checksum ^= checksum >>> 29;
        }
        return checksum;
    }
}
