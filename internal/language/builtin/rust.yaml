- name: rust
  title: Rust
  optional: true
  extensions: [.rs]
  install: "rustc (Debian: apt install rustc)"
  needs: [rustc]
  # The sysroot is past rustup's shim.
  probe: [sh, -c, "rustc --version && rustc --print sysroot"]
  version: '^rustc \S+'
  home: '^/.+'
  compile: ["{home}/bin/rustc", --edition=2021, -O, -Ccodegen-units=1, --cap-lints=allow, --crate-name=program, --crate-type=bin,
    --cfg, ONLINE_JUDGE, --error-format=short, -o, "{out}/program", "{main}"]
  run: ["{out}/program"]
  out_of_memory: 'memory allocation of \d+ bytes failed'
  # From Rust 1.73, a panic's text is on the line after its place.
  failure_line: '^thread .* panicked at (?:(''.*)|.*:\n(.*))|^thread .* has (overflowed its stack)|^(Error: .*)'
  sample: |
    fn main() { println!("ok"); }
