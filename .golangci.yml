version: "2"
run:
  build-tags: [soak]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - intrange
    - modernize
    - nolintlint
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    staticcheck:
      # ST1005: error messages are user-facing sentences that include a remedy.
      checks: [all, -ST1005]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
