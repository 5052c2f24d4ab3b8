package gradestream;

import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

public class gradestream_junit4 implements gradestream_unit.Framework {
  public void run(Class<?> owner, String method, gradestream_unit.Tally tally) {
    JUnitCore core = new JUnitCore();
    core.addListener(new RunListener() {
      public void testFinished(Description test) {
        tally.passes++;
      }

      public void testFailure(Failure failure) {
        String name = failure.getDescription().getMethodName();
        boolean hasParameters = name != null && name.startsWith(method + "[");
        tally.fail(hasParameters ? name.substring(method.length()) + " " : "", failure.getException());
      }

      public void testAssumptionFailure(Failure failure) {
        tally.end("skipped", String.valueOf(failure.getMessage()));
      }

      public void testIgnored(Description test) {
        tally.end("skipped", "");
      }
    });
    Runner runner = Request.aClass(owner).getRunner();
    // This one only says what is wrong with the class, which a filter would hide.
    if (runner instanceof org.junit.internal.runners.ErrorReportingRunner) {
      core.run(runner);
      return;
    }
    core.run(Request.runner(runner).filterWith(new Filter() {
      public boolean shouldRun(Description test) {
        String name = test.getMethodName();
        return !test.isTest() ? test.getChildren().stream().anyMatch(this::shouldRun)
            : name != null && (name.equals(method) || name.startsWith(method + "["));
      }

      public String describe() {
        return method;
      }
    }));
  }
}
