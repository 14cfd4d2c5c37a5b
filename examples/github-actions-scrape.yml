# Scrapes a list of pages every morning, and keeps the rows as an artifact.
# Copy it to .github/workflows/ in a repository that holds urls.txt, and set the
# variable GLASS_REPOSITORY to the repository with your copy of glass, as OWNER/NAME.
name: scrape

on:
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:

permissions:
  contents: read

# Two runs at once would not share a rate limit.
concurrency: scrape

jobs:
  scrape:
    runs-on: ubuntu-latest
    container:
      image: golang:1.27
      options: --shm-size=1g
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: actions/checkout@v7
        with:
          repository: ${{ vars.GLASS_REPOSITORY }}
          path: glass
      - name: Install Chromium and glass
        run: |
          apt-get update
          apt-get install -y --no-install-recommends chromium-headless-shell
          go -C glass install -buildvcs=false ./cmd/glass
      - name: Scrape
        # The step fails if more than two pages do, or if there are no rows.
        run: >
          glass --policy polite scrape --urls urls.txt
          --wait-for .item --each .item --field name=.name --field price=.price --field link=a@href
          --max-failures 2 --output rows.csv
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: rows
          path: rows.csv
