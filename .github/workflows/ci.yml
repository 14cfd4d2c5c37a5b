name: ci
on: [push, pull_request]
permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    # Debian packages Chromium and its headless shell. The tests create network namespaces.
    container:
      image: golang:1.27-bookworm
      options: --privileged --shm-size=2g
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - run: .ci/run
        env:
          GOFLAGS: -buildvcs=false
