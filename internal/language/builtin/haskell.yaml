- name: haskell
  title: Haskell
  optional: true
  aliases: [hs]
  extensions: [.hs]
  line_comment: "--"
  block_comments: [["{-", "-}"]]
  install: "GHC (Debian: apt install ghc)"
  needs: [ghc]
  probe: [sh, -ec, 'version=$(ghc --numeric-version); echo "GHC $version"; echo "tool $(readlink -f "$(command -v ghc)")"']
  version: '^GHC \S+'
  tool: '^tool (.+)'
  read: [/var/lib/ghc]
  compile: ["{tool}", --make, -O2, -v0, -w, -rtsopts, -DONLINE_JUDGE, -package-env=-, -outputdir, "{tmp}", -o, "{out}/program", "{sources}"]
  # Near a known limit, the collector compacts the heap where it would otherwise copy it.
  run: ["{out}/program", +RTS, "-M{heap_mib}m", -A4m, -RTS]
  memory_allowance_mib: 48
  out_of_memory: '^program: (?:Heap exhausted|out of memory)'
  failure_line: '^program: (.*)'
  sample: |
    main = putStrLn "ok"
