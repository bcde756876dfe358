# `goreleaser release --snapshot --clean` writes the archives to dist/ and publishes nothing.
version: 2
project_name: viewrank

builds:
  - targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - { goos: windows, formats: [zip] }
    files: [LICENSE, README*, CHANGELOG*, docs/*]

checksum:
  name_template: checksums.txt

changelog:
  disable: true

release:
  disable: true
