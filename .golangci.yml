version: "2"

linters:
  default: standard
  enable:
    - asciicheck
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - dupl
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - godox
    - intrange
    - makezero
    - misspell
    - modernize
    - nilerr
    - nilnesserr
    - nolintlint
    - reassign
    - revive
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
    - zerologlint
  settings:
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      enable-default-rules: true
      rules:
        - name: file-length-limit
          arguments: [{max: 450}]
    depguard:
      # Each package may import, of ours, only what its rule allows. Tests may import anything.
      rules:
        testkit-is-for-tests:
          list-mode: lax
          files: ["!$test"]
          deny: [{pkg: gradestream/internal/testkit, desc: only tests may import it}]
        batch:
          list-mode: lax
          files: ["**/internal/batch/**", "!$test"]
          deny: &ours [{pkg: gradestream/, desc: it goes against the direction of imports}]
          allow: [gradestream/internal/grading, gradestream/internal/jobs, gradestream/internal/problem]
        broker:
          list-mode: lax
          files: ["**/internal/broker/**", "!$test"]
          deny: *ours
        check:
          list-mode: lax
          files: ["**/internal/check/**", "!$test"]
          deny: *ours
          allow: [gradestream/internal/grading]
        config:
          list-mode: lax
          files: ["**/internal/config/**", "!$test"]
          deny: *ours
          allow: [gradestream/internal/broker]
        grading:
          list-mode: lax
          files: ["**/internal/grading/**", "!$test"]
          deny: *ours
        intake:
          list-mode: lax
          files: ["**/internal/intake/**", "!$test"]
          deny: *ours
          allow: [gradestream/internal/grading, gradestream/internal/text]
        jobs:
          list-mode: lax
          files: ["**/internal/jobs/**", "!$test"]
          deny: *ours
          allow: [gradestream/internal/grading]
        judge:
          list-mode: lax
          files: ["**/internal/judge/**", "!$test"]
          deny: *ours
          allow: [gradestream/internal/grading, gradestream/internal/solver, gradestream/internal/check, gradestream/internal/runner, gradestream/internal/sandbox, gradestream/internal/text]
        language:
          list-mode: lax
          files: ["**/internal/language/**", "!$test"]
          deny: *ours
          allow: [gradestream/internal/text]
        monitor:
          list-mode: lax
          files: ["**/internal/monitor/**", "!$test"]
          deny: *ours
          allow: [gradestream/internal/grading, gradestream/internal/jobs, gradestream/internal/worker]
        problem:
          list-mode: lax
          files: ["**/internal/problem/**", "!$test"]
          deny: *ours
          allow: [gradestream/internal/grading, gradestream/internal/solver, gradestream/internal/intake, gradestream/internal/language, gradestream/internal/text, gradestream/internal/check]
        report:
          list-mode: lax
          files: ["**/internal/report/**", "!$test"]
          deny: *ours
          allow: [gradestream/internal/grading]
        runner:
          list-mode: lax
          files: ["**/internal/runner/**", "!$test"]
          deny: *ours
          allow: [gradestream/internal/grading, gradestream/internal/language, gradestream/internal/sandbox]
        sandbox:
          list-mode: lax
          files: ["**/internal/sandbox/**", "!$test"]
          deny: *ours
        solver:
          list-mode: lax
          files: ["**/internal/solver/**", "!$test"]
          deny: *ours
        text:
          list-mode: lax
          files: ["**/internal/text/**", "!$test"]
          deny: *ours
        worker:
          list-mode: lax
          files: ["**/internal/worker/**", "!$test"]
          deny: *ours
          allow: [gradestream/internal/grading, gradestream/internal/jobs, gradestream/internal/judge]
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [gradestream]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
