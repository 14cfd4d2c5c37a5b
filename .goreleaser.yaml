version: 2
project_name: glass

builds:
  - main: ./cmd/glass
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    tags: [urfave_cli_no_docs]
    ldflags: ["-s -w -X example.com/glass/internal/base/version.Number={{.Version}}"]

archives:
  - files: [LICENSE, README.md, docs/*, skills/**/*]
    format_overrides:
      - goos: windows
        formats: [zip]

snapshot:
  version_template: "0.1.0-{{.ShortCommit}}"
