- name: pascal
  title: Pascal
  optional: true
  aliases: [pas, fpc]
  extensions: [.pas, .pp, .dpr, .lpr]
  line_comment: "//"
  block_comments: [["{", "}"], ["(*", "*)"]]
  install: "Free Pascal (Debian: apt install fp-compiler)"
  needs: [fpc]
  # fpc only starts the compiler for this processor, and adds an error of its own to that one's.
  probe: [sh, -ec, 'version=$(fpc -iV); echo "Free Pascal $version"; echo "tool $(command -v "$(fpc -PB)")"']
  version: '^Free Pascal \S+'
  tool: '^tool (.+)'
  read: [/etc/fpc*.cfg]
  compile: ["{tool}", -O2, -Sg, -XS, -l-, -v0, -ve, -dONLINE_JUDGE, "-FE{tmp}", "-FU{tmp}", "-o{out}/program", "{main}"]
  run: ["{out}/program"]
  out_of_memory: '^Runtime error 203 |^EOutOfMemory'
  failure_line: '^(Runtime error \d+) at|^(E[A-Za-z]+: .*)'
  sample: |
    begin writeln('ok') end.
