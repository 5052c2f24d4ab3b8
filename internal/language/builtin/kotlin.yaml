- name: kotlin
  title: Kotlin
  optional: true
  aliases: [kt]
  extensions: [.kt]
  install: "kotlinc and Java (conda-forge: kotlin; Debian's kotlin is too old for most programs)"
  needs: [kotlinc, java]
  # kotlinc takes seconds to print its version, so the probe looks at its files. The tool is Java, which runs the compiler too.
  probe:
    - sh
    - -ec
    - |
      prefix=$(dirname "$(dirname "$(readlink -f "$(command -v kotlinc)")")")
      for home in "$prefix/libexec/kotlin" "$prefix/libexec" "$prefix"; do
        [ -f "$home/lib/kotlin-compiler.jar" ] && break
      done
      [ -f "$home/lib/kotlin-compiler.jar" ] || { echo "there is no kotlin-compiler.jar under $prefix"; exit 1; }
      java=$(java -XshowSettings:properties -version 2>&1 | sed -n 's/^ *java\.home = //p')
      [ -n "$java" ] || { echo "java does not start"; exit 1; }
      echo "Kotlin $(cat "$home/build.txt" 2>/dev/null || ls "$prefix/conda-meta" 2>/dev/null | sed -n 's/^kotlin-\([0-9.]*\)-.*/\1/p')"
      echo "home $home"
      echo "tool $java/bin/java"
      for path in "$java/lib" "$java/conf" "$java/release" "$home"/lib/*.jar; do
        echo "read $path"
      done
  version: '^Kotlin.*'
  home: '^home (.+)'
  tool: '^tool (.+)'
  probed_read: '^read (/.+)'
  read: [/etc/java*, /etc/crypto-policies, /usr/share/crypto-policies, /usr/share/javazi*]
  compile: ["{tool}", "-XX:+IgnoreUnrecognizedVMOptions", "-Xlog:disable", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData",
    -Xms128m, -Xmx640m, -Xss16m, "-Djava.io.tmpdir={tmp}", -Dfile.encoding=UTF-8, -Dkotlin.colors.enabled=false, "-Dkotlin.home={home}",
    -cp, "{home}/lib/kotlin-compiler.jar", org.jetbrains.kotlin.cli.jvm.K2JVMCompiler, -nowarn, -cp, ".{jars}", -d, "{out}", "{sources}"]
  # As for Java.
  run: ["{tool}", "-XX:+IgnoreUnrecognizedVMOptions", "-Xlog:disable",
    "-XX:+UseSerialGC", "-XX:-UsePerfData", "-XX:ActiveProcessorCount=2", "-XX:+DisableAttachMechanism",
    "-Xmn{young_mib}m", "-Xmx{heap_mib}m", "-Xss{stack_mib}m",
    -Dfile.encoding=UTF-8, "-Djava.io.tmpdir={tmp}", -DONLINE_JUDGE=true, -cp, "{out}:{home}/lib/kotlin-stdlib.jar{jars}", "{class}"]
  memory_allowance_mib: 96
  out_of_memory: 'java\.lang\.OutOfMemoryError|Too small (?:maximum|initial) heap'
  failure_line: '^Exception in thread "[^"]*" (.*)'
  sample: |
    fun main() = println("ok")
