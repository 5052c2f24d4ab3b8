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
