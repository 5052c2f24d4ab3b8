package gradestream;

import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherConfig;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

public class gradestream_junit5 implements gradestream_unit.Framework {
  public void run(Class<?> owner, String method, gradestream_unit.Tally tally) {
    PostDiscoveryFilter only = test -> {
      TestSource source = test.getSource().orElse(null);
      return FilterResult.includedIf(source instanceof MethodSource
          && ((MethodSource) source).getMethodName().equals(method) && ((MethodSource) source).getClassName().equals(owner.getName()));
    };
    TestExecutionListener listener = new TestExecutionListener() {
      public void executionSkipped(TestIdentifier test, String reason) {
        tally.end("skipped", String.valueOf(reason));
      }

      public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
          tally.end("skipped", result.getThrowable().map(Throwable::getMessage).orElse(""));
        } else if (result.getStatus() == TestExecutionResult.Status.FAILED) {
          boolean isOneOfMany = test.getUniqueId().contains(":#");
          tally.fail(isOneOfMany ? test.getDisplayName() + ": " : "", result.getThrowable().orElse(new AssertionError()));
        } else if (test.isTest()) {
          tally.passes++;
        }
      }
    };
    // Nothing that was handed in may register itself as an engine, a listener or an extension.
    LauncherConfig config = LauncherConfig.builder()
        .enableTestEngineAutoRegistration(false)
        .enableTestExecutionListenerAutoRegistration(false)
        .addTestEngines(new org.junit.jupiter.engine.JupiterTestEngine())
        .build();
    LauncherFactory.create(config).execute(
        LauncherDiscoveryRequestBuilder.request()
            .selectors(DiscoverySelectors.selectClass(owner))
            .filters(only)
            .configurationParameter("junit.jupiter.extensions.autodetection.enabled", "false")
            .build(),
        listener);
  }
}
