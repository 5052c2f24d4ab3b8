# The built-in languages. docs/programs.md explains each key.
- name: c
  title: C
  extensions: [.c]
  companions: [.h]
  install: "gcc (Debian: apt install gcc libc6-dev)"
  probe: [gcc, --version]
  version: '^(?:\S*-)?(gcc.*)'
  env: [CCACHE_DISABLE=1]
  # Newer compilers make errors of what older C did freely.
  compile: ["{tool}", -std=gnu17, -O2, -pipe, -w, -fmax-errors=20, -DONLINE_JUDGE,
    -Wno-error=implicit-function-declaration, -Wno-error=implicit-int,
    -Wno-error=int-conversion, -Wno-error=incompatible-pointer-types,
    -o, "{out}/program", "{sources}", -lm, -pthread]
  run: ["{out}/program"]
  sample: |
    #include <stdio.h>
    int main(void) { puts("ok"); }

- name: cpp
  title: C++
  aliases: [c++, cxx]
  extensions: [.cpp, .cc, .cxx, .c++, .C]
  also_compiles: [.c]
  companions: [.h, .hpp, .hh, .hxx, .tpp, .inl]
  install: "g++ (Debian: apt install g++)"
  probe: [g++, --version]
  version: '^(?:\S*-)?(g\+\+.*)'
  env: [CCACHE_DISABLE=1]
  prepare:
    # Only as the first directive does the precompiled header give the same program.
    when: '\A(?:\s|//.*|/\*(?s:.*?)\*/)*#\s*include\s*<bits/stdc\+\+\.h>'
    files: {all.h: "#include <bits/stdc++.h>\n"}
    folders: [bits]
    command: ["{tool}", -std=gnu++20, -O2, -pipe, -w, -DONLINE_JUDGE, -pthread,
      -x, c++-header, all.h, -o, "{cache}/bits/stdc++.h.gch"]
  compile: ["{tool}", -std=gnu++20, -O2, -pipe, -w, -fmax-errors=20, -DONLINE_JUDGE, -pthread,
    "-I{cache}", -o, "{out}/program", "{sources}"]
  run: ["{out}/program"]
  out_of_memory: "instance of 'std::bad_alloc'"
  sample: |
    #include <cstdio>
    int main() { std::puts(new char[3]{'o', 'k'}); }

- name: java
  title: Java
  extensions: [.java]
  install: "a JDK (Debian: apt install default-jdk-headless)"
  probe: [javac, "-J-XshowSettings:properties", -J-version]
  version: '^(\S+ version "[^"]+")'
  home: '^\s*java\.home = (.+)'
  read: [/etc/java*, /etc/crypto-policies, /usr/share/crypto-policies, /usr/share/javazi*]
  file_names: public-class
  # An archive of the classes that javac and most programs load lets them start sooner.
  # Where none can be made, the JDK's own stands in.
  prepare:
    files:
      Warm.java: |
        import java.io.*;
        import java.math.BigInteger;
        import java.util.*;

        public class Warm {
          public static void main(String[] args) throws IOException {
            Scanner in = new Scanner(new ByteArrayInputStream("1 2 3.5 4 x\n".getBytes()));
            PrintWriter out = new PrintWriter(new BufferedWriter(new OutputStreamWriter(System.out)));
            List<Integer> list = new ArrayList<>(Arrays.asList(in.hasNextInt() ? in.nextInt() : 0, (int) in.nextLong()));
            out.printf("%.2f %s %d%n", in.nextDouble(), in.nextBigInteger().multiply(BigInteger.TEN), in.nextLine().length());
            list.sort((a, b) -> b - a);
            out.println(list.stream().mapToInt(x -> x).sum() + " " + new TreeSet<>(list) + new PriorityQueue<>(list) + new LinkedList<>(list));
            out.println(new StringTokenizer(new BufferedReader(new InputStreamReader(System.in)).readLine() + "x").nextToken());
            out.flush();
          }
        }
    command: [sh, -c, '"$0/bin/java" -XX:+UseSerialGC -XX:-UsePerfData -XX:TieredStopAtLevel=1 -Xmx256m -XX:DumpLoadedClassList=classes Warm.java &&
      "$0/bin/java" -XX:+UseSerialGC -XX:-UsePerfData -Xmx256m -Xshare:dump -XX:SharedClassListFile=classes -XX:SharedArchiveFile=made.jsa &&
      cat made.jsa > "$1" || cat "$0/lib/server/classes.jsa" > "$1" || true', "{home}", "{cache}/classes.jsa"]
  compile: ["{home}/bin/javac", "-J-XX:+IgnoreUnrecognizedVMOptions", "-J-Xlog:disable", "-J-XX:SharedArchiveFile={cache}/classes.jsa",
    "-J-XX:+UseSerialGC", "-J-XX:TieredStopAtLevel=1", "-J-XX:-UsePerfData", -J-Xms64m, -J-Xmx768m, -J-Xss16m,
    -encoding, UTF-8, -nowarn, "-proc:none", -XDstringConcat=inline, -d, "{out}", "{sources}"]
  # The young generation comes on top, so that one array can take the whole limit. The JVM's warnings would go to standard output.
  # Compiling a little later spares a short run the compiler's work.
  run: ["{home}/bin/java", "-XX:+IgnoreUnrecognizedVMOptions", "-Xlog:disable", "-XX:SharedArchiveFile={cache}/classes.jsa",
    "-XX:+UseSerialGC", "-XX:-UsePerfData", "-XX:ActiveProcessorCount=2", "-XX:+DisableAttachMechanism",
    "-Xmn{young_mib}m", "-XX:CompileThresholdScaling=5", "-Xmx{heap_mib}m", "-Xss{stack_mib}m",
    -Dfile.encoding=UTF-8, -DONLINE_JUDGE=true, -cp, "{out}", "{class}"]
  memory_allowance_mib: 96
  out_of_memory: 'java\.lang\.OutOfMemoryError|Too small (?:maximum|initial) heap'
  sample: |
    public class Sample {
      public static void main(String[] args) { System.out.println("ok"); }
    }

- name: python
  title: Python 3
  aliases: [python3, py]
  extensions: [.py, .py3]
  line_comment: "#"
  install: "Python 3 (Debian: apt install python3)"
  probe: [python3, -c, "import os, sys; print('Python', sys.version.split()[0]); print('home', sys.base_prefix); print('tool', os.path.realpath(sys.executable))"]
  version: '^(Python \S+)'
  home: '^home (.+)'
  tool: '^tool (.+)'
  read: [/etc/python3*]
  # A fixed seed gives sets the same order in every run. Contest numbers may pass Python's 4,300 digits.
  env: [PYTHONHASHSEED=0, PYTHONUTF8=1, PYTHONINTMAXSTRDIGITS=0]
  compile: ["{tool}", -I, -S, -W, ignore, -c,
    "import sys; sys.tracebacklimit = 0; compile(open(sys.argv[1], 'rb').read(), sys.argv[1], 'exec')", "{main}"]
  # Python's own search for installed packages can take longer than a small program. This puts it off until one is imported.
  run:
    - "{tool}"
    - -sSB
    - -c
    - |
      def start():
          import builtins, posix, sys
          class Packages:
              def find_spec(name, path=None, target=None):
                  if path is None and name not in getattr(sys, "stdlib_module_names", ()):
                      sys.meta_path.remove(Packages)
                      import site, importlib.util
                      site.main()
                      return importlib.util.find_spec(name)
          def report(kind, error, trace):
              while trace and trace.tb_frame.f_code is not code:
                  trace = trace.tb_next
              sys.__excepthook__(kind, error.with_traceback(trace), trace)
          sys.meta_path.append(Packages)
          sys.excepthook = report
          builtins.exit = builtins.quit = lambda code=None: sys.exit(code)
          del sys.argv[0], globals()["start"]
          main = sys.argv[0]
          globals()["__file__"] = posix.getcwd() + "/" + main
          sys.path[0] = __file__.rpartition("/")[0]
          sys.setrecursionlimit(sys.getrecursionlimit() + 3)
          with open(main, "rb") as source:
              code = compile(source.read(), main, "exec")
          exec(code, globals())
      start()
    - "{main}"
  memory_allowance_mib: 16
  out_of_memory: '(?m)^\S*MemoryError\b'
  sample: |
    print("ok")

- name: go
  title: Go
  aliases: [golang]
  extensions: [.go]
  install: "Go (https://go.dev/dl, or Debian: apt install golang-go)"
  probe: [go, env, GOVERSION, GOROOT]
  version: '^(go\d\S*)'
  home: '^(/.+)'
  read: [/usr/share/go-*]
  file_names: plain
  # Without a HOME, Go keeps no telemetry. With its index on, a package that the cache lacks would not be found.
  env: [HOME=, "GOROOT={home}", "GOCACHE={cache}", "GOPATH={tmp}/go", GOENV=off, GOWORK=off, GOTOOLCHAIN=local,
    GOPROXY=off, GODEBUG=goindex=0, CGO_ENABLED=0, GOMAXPROCS=2, "GOMEMLIMIT={memory_mib}MiB"]
  prepare:
    command: ["{home}/bin/go", build, -trimpath, bufio, bytes, cmp, container/heap, container/list, errors, fmt, io,
      io/ioutil, log, maps, math, math/big, math/bits, math/rand, os, regexp, slices, sort, strconv, strings, time]
    linked: true
  compile: ["{home}/bin/go", build, -trimpath, -buildvcs=false, -tags=ONLINE_JUDGE, "-ldflags=-s -w",
    -o, "{out}/program", "{sources}"]
  run: ["{out}/program"]
  memory_allowance_mib: 8
  out_of_memory: 'fatal error: (?:runtime: )?(?:out of memory|cannot allocate memory)'
  sample: |
    package main

    import "fmt"

    func main() { fmt.Println("ok") }
