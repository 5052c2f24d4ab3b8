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
