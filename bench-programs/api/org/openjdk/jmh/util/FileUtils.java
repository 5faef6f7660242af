package org.openjdk.jmh.util;

import java.io.BufferedReader;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Those of JMH's file helpers that benchmarks use. Text is in UTF-8. */
public class FileUtils {
    private FileUtils() {}

    /** It is deleted when the JVM exits. */
    public static File tempFile(String suffix) throws IOException {
        File file = File.createTempFile("jmh", suffix);
        file.deleteOnExit();
        return file;
    }

    /** Copies a resource, such as {@code /words.txt}, to a temporary file. */
    public static File extractFromResource(String name) throws IOException {
        try (InputStream resource = FileUtils.class.getResourceAsStream(name)) {
            if (resource == null) {
                throw new FileNotFoundException(name);
            }
            File file = tempFile("extracted");
            Files.copy(resource, file.toPath(), StandardCopyOption.REPLACE_EXISTING);
            return file;
        }
    }

    /** Returns the file's path. */
    public static String createTempFileWithLines(String suffix, Iterable<String> lines) throws IOException {
        return Files.write(tempFile(suffix).toPath(), lines).toAbsolutePath().toString();
    }

    public static Collection<String> readAllLines(File file) throws IOException {
        return Files.readAllLines(file.toPath());
    }

    public static Collection<String> readAllLines(InputStream in) throws IOException {
        return readAllLines(new InputStreamReader(in, StandardCharsets.UTF_8));
    }

    public static Collection<String> readAllLines(Reader in) throws IOException {
        try (BufferedReader reader = new BufferedReader(in)) {
            return new ArrayList<>(reader.lines().toList());
        }
    }

    public static void writeLines(File file, Collection<String> lines) throws IOException {
        Files.write(file.toPath(), lines);
    }

    public static void appendLines(File file, Collection<String> lines) throws IOException {
        Files.write(file.toPath(), lines, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }

    public static void copy(String from, String to) throws IOException {
        Files.copy(Path.of(from), Path.of(to), StandardCopyOption.REPLACE_EXISTING);
    }

    public static void touch(String path) throws IOException {
        appendLines(new File(path), List.of());
    }
}
