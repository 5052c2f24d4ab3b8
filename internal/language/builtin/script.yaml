# A package's validator that brings its own build and run scripts. No submission is in this language.
- name: script
  title: shell scripts
  extensions: [.sh]
  probe: [sh, -c, echo sh]
  # The sandbox refuses chmod. Every file that the build leaves is made executable afterwards.
  compile: ["{tool}", -ec, 'cp -R . "$0"; cd "$0";
    if [ -f build ]; then read -r first < build || :; case $first in "#!"*bash*) shell=bash;; *) shell=sh;; esac;
    $shell -c "chmod() { :; }; . ./build" ./build; elif [ ! -f run ]; then cp "$1" run; fi;
    [ -f run ] || { echo "error: the build script made no file named run"; exit 1; }', "{out}", "{main}"]
  # A shell also starts a script that has no #! line.
  run: ["{tool}", -c, 'cd "$0" && exec "$0/run" "$@"', "{out}"]
  sample: |
    echo ok
