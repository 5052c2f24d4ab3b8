# Adds Rust: GRADESTREAM_LANGUAGE_FILE=examples/languages.yaml, for submit and for the workers.
- name: rust
  title: Rust
  extensions: [.rs]
  install: "rustc (Debian: apt install rustc)"
  # The sysroot is past rustup's shim.
  probe: [sh, -c, "rustc --version && rustc --print sysroot"]
  version: '^rustc \S+'
  home: '^/.+'
  compile: ["{home}/bin/rustc", --edition=2021, -O, --cap-lints=allow, --crate-name=program, --cfg, ONLINE_JUDGE,
    -o, "{out}/program", "{main}"]
  run: ["{out}/program"]
  out_of_memory: 'memory allocation of \d+ bytes failed'
  sample: |
    fn main() { println!("ok"); }
