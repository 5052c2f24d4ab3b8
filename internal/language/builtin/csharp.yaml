- name: csharp
  title: C#
  optional: true
  aliases: ["c#", cs]
  extensions: [.cs]
  install: "Mono (Debian: apt install mono-mcs libmono-system-numerics4.0-cil)"
  needs: [mcs]
  probe: [mono, --version]
  version: '^Mono JIT compiler version \S+'
  read: [/etc/mono]
  # Mono would otherwise share counters through /dev/shm, and start a debugger after a crash.
  env: [MONO_DISABLE_SHARED_AREA=1, MONO_DEBUG=no-gdb-backtrace, MONO_CRASH_NOFILE=1, "MONO_GC_PARAMS=soft-heap-limit={memory_mib}m"]
  compile: ["{tool}", "{home}/lib/mono/4.5/mcs.exe", -optimize+, -unsafe, "-warn:0", "-codepage:utf8", "-define:ONLINE_JUDGE",
    "-r:System.Numerics", "-out:{out}/program.exe", "{sources}"]
  run: ["{tool}", "{out}/program.exe"]
  memory_allowance_mib: 32
  out_of_memory: 'System\.OutOfMemoryException|Garbage collector could not allocate'
  failure_line: '^\[ERROR\] FATAL UNHANDLED EXCEPTION: (.*)|^(Stack overflow)'
  sample: |
    class Sample { static void Main() { System.Console.WriteLine("ok"); } }
