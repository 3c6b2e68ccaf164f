version: 2
project_name: reweave

before:
  hooks:
    - bash -c "release/notices > THIRD_PARTY_NOTICES.txt"

builds:
  - id: linux-amd64
    <<: &command
      main: ./cmd/reweave
      env: [CGO_ENABLED=0]
      # Go takes the version from the tag, so no linker flag can make it untrue.
      flags: [-trimpath, -buildvcs=true]
      ldflags: [-s -w]
      mod_timestamp: "{{ .CommitTimestamp }}"
    targets: [linux_amd64_v1]
  - id: others
    <<: *command
    targets: [linux_arm64, darwin_amd64_v1, darwin_arm64, windows_amd64_v1]
    skip: '{{ isEnvSet "ONLY_LINUX_AMD64" }}'

archives:
  - files: [README.md, CHANGELOG.md, LICENSE, THIRD_PARTY_NOTICES.txt, docs, examples]
    format_overrides:
      - goos: windows
        formats: [zip]

nfpms:
  - formats: [deb]
    description: A web scraper that repairs itself
    homepage: https://github.com/reweave/reweave
    maintainer: The reweave project
    license: MIT
    section: web
    dependencies: [ca-certificates]
    suggests: [chromium | firefox-esr, tesseract-ocr]
    contents:
      - {src: LICENSE, dst: /usr/share/doc/reweave/copyright}
      - {src: README.md, dst: /usr/share/doc/reweave/README.md}
      - {src: THIRD_PARTY_NOTICES.txt, dst: /usr/share/doc/reweave/THIRD_PARTY_NOTICES.txt}
      - {src: docs, dst: /usr/share/doc/reweave/docs, type: tree}
      - {src: examples, dst: /usr/share/doc/reweave/examples, type: tree}

changelog:
  disable: true # CHANGELOG.md has it
