# Run .ci/release, which works out VERSION and calls GoReleaser.
version: 2
project_name: gradestream

snapshot:
  version_template: "{{ .Env.VERSION }}"
release:
  disable: true
changelog:
  disable: true
checksum:
  name_template: checksums.txt

before:
  hooks:
    - bash .ci/write-completions completions

builds:
  - &program
    id: submit
    binary: submit
    main: ./cmd/submit
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -X gradestream/internal/release.version=v{{ .Version }}"]
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64]
  - <<: *program
    id: worker
    binary: worker
    main: ./cmd/worker

archives:
  - name_template: "gradestream_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    wrap_in_directory: true
    formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    files:
      - README.md
      - docs
      - examples
      - completions
      # The docs link to these.
      - deploy/nats
      - internal/language/builtin
      - internal/project/rules.yaml
      - internal/intake/*.yaml

nfpms:
  - formats: [deb]
    file_name_template: "gradestream_{{ .Version }}_{{ .Arch }}"
    maintainer: Gradestream maintainers
    section: education
    description: |-
      batch grader for programming classes and contests
      Grades programs and answer files against tests, on one machine or on a
      fleet of workers, and writes a gradebook and an HTML report.
    # Debian's file manager of that name also owns /usr/bin/worker.
    conflicts: [worker]
    recommends: [gcc, g++, libc6-dev, python3, make]
    suggests: [default-jdk-headless, golang-go, python3-pytest, junit4, junit5]
    # Not under /usr/share/doc, which minimal systems leave out.
    contents:
      - {src: README.md, dst: /usr/share/gradestream/README.md}
      - {src: docs, dst: /usr/share/gradestream/docs}
      - {src: examples, dst: /usr/share/gradestream/examples}
      - {src: deploy/nats, dst: /usr/share/gradestream/deploy/nats}
      - {src: internal/language/builtin, dst: /usr/share/gradestream/internal/language/builtin}
      - {src: internal/project/rules.yaml, dst: /usr/share/gradestream/internal/project/rules.yaml}
      - {src: internal/intake/*.yaml, dst: /usr/share/gradestream/internal/intake}
      - {src: completions/bash, dst: /usr/share/bash-completion/completions}
      - {src: completions/zsh, dst: /usr/share/zsh/vendor-completions}
      - {src: completions/fish, dst: /usr/share/fish/vendor_completions.d}
