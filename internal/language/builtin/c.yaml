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
