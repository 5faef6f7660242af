import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TaskEvent;
import com.sun.source.util.TaskListener;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import javax.lang.model.element.Element;
import javax.lang.model.element.TypeElement;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticListener;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/**
 * Compiles as many of some files as can be compiled: all but those that have errors, and those that use them. javac
 * alone would write nothing. {@code src/java/partial.rs} runs it, and reads its report.
 *
 * <p>Its arguments are a file that lists the sources, the file for the report, and javac's options. The report has the
 * lines {@code error FILE LINE MESSAGE} and {@code uses FILE FILE}, with tabs between the fields.
 */
public final class PartialCompiler {
    private final JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    private final List<String> options;
    private final PrintWriter report;
    /** The files with syntax errors. Each has been replaced by an empty class, since their trees can crash javac. */
    private final Set<String> stubs = new HashSet<>();

    private PartialCompiler(List<String> options, PrintWriter report) {
        this.options = options;
        this.report = report;
    }

    public static void main(String[] arguments) throws IOException {
        Set<String> files = new TreeSet<>(Files.readAllLines(Path.of(arguments[0])));
        try (PrintWriter report = new PrintWriter(Files.newBufferedWriter(Path.of(arguments[1])))) {
            new PartialCompiler(List.of(arguments).subList(2, arguments.length), report).compile(files);
        }
    }

    /** One error can hide another, so this may take several rounds. */
    private void compile(Set<String> files) throws IOException {
        while (!files.isEmpty()) {
            Round round = new Round();
            Set<String> broken = round.compile(files);
            if (!round.unparsable.isEmpty()) {
                round.reportErrors(round.unparsable::contains);
                for (String file : round.unparsable) {
                    replaceWithStub(file);
                }
                files.removeAll(round.unparsable);
            } else if (broken.isEmpty()) {
                return;
            } else if (!files.removeAll(broken)) {
                blame(files, broken);
                return;
            }
        }
    }

    /** The file is a copy, whose path is a folder of sources and then its package. */
    private void replaceWithStub(String file) throws IOException {
        List<String> names = List.of(file.substring(0, file.length() - ".java".length()).split("/"));
        String packageName = String.join(".", names.subList(1, names.size() - 1));
        String declaration = packageName.isEmpty() ? "" : "package " + packageName + "; ";
        Files.writeString(Path.of(file), declaration + "public class " + names.get(names.size() - 1) + " {}");
        stubs.add(file);
    }

    /** For errors in files that javac read for a reason that no tree shows. */
    private void blame(Set<String> files, Set<String> broken) {
        for (String file : files) {
            for (String cause : broken) {
                report.println(String.join("\t", "uses", file, cause));
            }
        }
    }

    /** One run of javac. */
    private final class Round implements TaskListener, DiagnosticListener<JavaFileObject> {
        private final List<Diagnostic<? extends JavaFileObject>> errors = new ArrayList<>();
        private final List<CompilationUnitTree> units = new ArrayList<>();
        final Set<String> unparsable = new HashSet<>();

        @Override
        public void finished(TaskEvent event) {
            if (event.getKind() != TaskEvent.Kind.PARSE) {
                return;
            }
            units.add(event.getCompilationUnit());
            // A file that has only just been parsed can have no other errors, and they are the latest.
            String file = event.getSourceFile().getName();
            if (!errors.isEmpty() && file.equals(fileOf(errors.get(errors.size() - 1))) && !stubs.contains(file)) {
                unparsable.add(file);
            }
        }

        @Override
        public void report(Diagnostic<? extends JavaFileObject> diagnostic) {
            if (diagnostic.getKind() == Diagnostic.Kind.ERROR) {
                errors.add(diagnostic);
            }
        }

        /** Writes the classes, or else returns the files that stand in the way. It gives up at a syntax error. */
        Set<String> compile(Set<String> files) throws IOException {
            try (StandardJavaFileManager manager = javac.getStandardFileManager(this, Locale.ROOT, null)) {
                Iterable<? extends JavaFileObject> sources = manager.getJavaFileObjectsFromStrings(files);
                JavacTask task = (JavacTask) javac.getTask(null, manager, this, options, null, sources);
                task.addTaskListener(this);
                if (!analyse(task)) {
                    return unparsable;
                }
                // Generating code discards the trees.
                Map<String, Set<String>> users = users(Trees.instance(task));
                Set<String> usedStubs = new HashSet<>(stubs);
                usedStubs.retainAll(users.keySet());
                Set<String> broken = withUsers(usedStubs, users);
                if (broken.isEmpty() && errors.isEmpty()) {
                    task.generate();
                }
                // What a stub lacks is not the fault of those that use it.
                broken.addAll(withUsers(reportErrors(file -> !broken.contains(file)), users));
                return broken;
            }
        }

        /** False after a syntax error. A file that others need is parsed in the middle of their analysis. */
        private boolean analyse(JavacTask task) throws IOException {
            task.parse();
            try {
                if (unparsable.isEmpty()) {
                    task.analyze();
                }
            } catch (IllegalStateException crash) {
                if (unparsable.isEmpty()) {
                    throw crash;
                }
            }
            return unparsable.isEmpty();
        }

        /** Returns the wanted files that have some. */
        Set<String> reportErrors(Predicate<String> isWanted) {
            Set<String> files = new HashSet<>();
            for (Diagnostic<? extends JavaFileObject> diagnostic : errors) {
                String message = diagnostic.getMessage(Locale.ROOT).replaceAll("\\R\\s*", "; ").replaceAll("\\s+", " ");
                String file = fileOf(diagnostic);
                if (file == null) {
                    System.err.println(message);
                    System.exit(1);
                }
                if (isWanted.test(file)) {
                    files.add(file);
                    report.println(String.join("\t", "error", file, Long.toString(diagnostic.getLineNumber()), message));
                }
            }
            return files;
        }

        private Set<String> withUsers(Set<String> broken, Map<String, Set<String>> users) {
            Deque<String> pending = new ArrayDeque<>(broken);
            while (!pending.isEmpty()) {
                String file = pending.pop();
                for (String user : users.getOrDefault(file, Set.of())) {
                    report.println(String.join("\t", "uses", user, file));
                    if (broken.add(user)) {
                        pending.add(user);
                    }
                }
            }
            return broken;
        }

        /** For each file, those that name one of its classes. */
        private Map<String, Set<String>> users(Trees trees) {
            Map<String, Set<String>> users = new HashMap<>();
            for (CompilationUnitTree unit : List.copyOf(units)) {
                for (Element type : typesNamedIn(unit, trees)) {
                    TreePath declaration = trees.getPath(type);
                    if (declaration != null) {
                        String file = declaration.getCompilationUnit().getSourceFile().getName();
                        users.computeIfAbsent(file, key -> new TreeSet<>()).add(unit.getSourceFile().getName());
                    }
                }
            }
            return users;
        }
    }

    private static Set<Element> typesNamedIn(CompilationUnitTree unit, Trees trees) {
        Set<Element> types = new HashSet<>();
        new TreePathScanner<Void, Void>() {
            @Override
            public Void visitIdentifier(IdentifierTree tree, Void unused) {
                note();
                return null;
            }

            @Override
            public Void visitMemberSelect(MemberSelectTree tree, Void unused) {
                note();
                return super.visitMemberSelect(tree, null);
            }

            private void note() {
                if (trees.getElement(getCurrentPath()) instanceof TypeElement type) {
                    types.add(type);
                }
            }
        }.scan(unit, null);
        return types;
    }

    /** Null for an error in the options. */
    private static String fileOf(Diagnostic<? extends JavaFileObject> diagnostic) {
        return diagnostic.getSource() == null ? null : diagnostic.getSource().getName();
    }
}
