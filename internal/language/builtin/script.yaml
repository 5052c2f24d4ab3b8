# A package's validator that brings its own build and run scripts. No submission is in this language.
- name: script
  title: shell scripts
  extensions: [.sh]
  probe: [sh, -c, echo sh]
  # Archives lose modes, so every file is executable, before the build and after it.
  compile: ["{tool}", -ec, 'cp -R . "$0"; cd "$0"; chmod -R u+x .;
    if [ -f build ]; then ./build; elif [ ! -f run ]; then cp "$1" run; fi;
    [ -f run ] || { echo "error: the build script made no file named run"; exit 1; }', "{out}", "{main}"]
  # A shell also starts a script that has no #! line.
  run: ["{tool}", -c, 'cd "$0" && exec "$0/run" "$@"', "{out}"]
  sample: |
    echo ok
