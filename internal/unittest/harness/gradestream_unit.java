package gradestream;

import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;

/** Runs one test. Arguments: FRAMEWORK CLASS METHOD. Standard input holds the secrets. */
public class gradestream_unit {
  interface Framework {
    void run(Class<?> owner, String method, Tally tally);
  }

  /** Counts the passes, and keeps the first ending of any other kind. */
  static class Tally {
    int passes;
    String status, message;

    synchronized void end(String status, String message) {
      if (this.status == null) {
        this.status = status;
        this.message = message;
      }
    }

    void fail(String label, Throwable error) {
      while (error instanceof ExceptionInInitializerError && error.getCause() != null) {
        error = error.getCause();
      }
      boolean isAssertion = error instanceof AssertionError;
      String text = isAssertion && error.getMessage() != null ? error.getMessage().trim() : error.toString();
      String[] lines = (label + text).split("\n", 2);
      StringBuilder trace = new StringBuilder();
      int shown = 0;
      for (StackTraceElement frame : error.getStackTrace()) {
        if (shown < 6 && !frame.getClassName().matches("(javax?|jdk|sun|junit|gradestream|org\\.(junit|hamcrest|opentest4j))\\..*")) {
          if (shown++ == 0) {
            lines[0] += " (" + frame.getFileName() + ":" + frame.getLineNumber() + ")";
          }
          trace.append("\n  at ").append(frame);
        }
      }
      end(error instanceof OutOfMemoryError ? "memory" : isAssertion ? "failed" : "raised", String.join("\n", lines) + trace);
    }
  }

  public static void main(String[] args) throws Exception {
    String[] secrets = new BufferedReader(new InputStreamReader(new FileInputStream(FileDescriptor.in))).readLine().split(" ");
    FileOutputStream output = new FileOutputStream(FileDescriptor.out);
    Tally tally = new Tally();
    try {
      Framework framework = (Framework) Class.forName("gradestream.gradestream_" + args[0]).getConstructor().newInstance();
      ClassLoader loader = ClassLoader.getSystemClassLoader();
      loader.setDefaultAssertionStatus(true); // As Maven and Gradle do.
      framework.run(Class.forName(args[1], false, loader), args[2], tally);
    } catch (Throwable error) {
      tally.fail("", error);
    }
    if (tally.passes == 0) {
      tally.end("skipped", "JUnit did not run it");
    }
    StringBuilder report = new StringBuilder("\n");
    if (tally.status == null) {
      report.append(secrets[0]);
    } else {
      report.append(secrets[1]).append(' ').append(tally.status).append(' ');
      for (byte b : tally.message.substring(0, Math.min(tally.message.length(), 4000)).getBytes(StandardCharsets.UTF_8)) {
        report.append(Character.forDigit(b >> 4 & 15, 16)).append(Character.forDigit(b & 15, 16));
      }
    }
    output.write(report.append('\n').toString().getBytes(StandardCharsets.UTF_8));
    // Threads that were left running must not hold up the end.
    Runtime.getRuntime().halt(0);
  }
}
