# Checks and tests every .pow file, on each push and pull request.
#
# Set the repository variable POW_REPOSITORY to the git URL that you installed pow from:
# Settings > Secrets and variables > Actions > Variables.
name: pow

on: [push, pull_request]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    env:
      POW_REPOSITORY: ${{ vars.POW_REPOSITORY }}
    steps:
      - uses: actions/checkout@v4
      - name: Find the latest pow
        id: latest
        run: |
          if [ -z "$POW_REPOSITORY" ]; then
            echo "::error::set the repository variable POW_REPOSITORY to the git URL of pow"
            exit 1
          fi
          echo "commit=$(git ls-remote "$POW_REPOSITORY" HEAD | cut -f1)" >> "$GITHUB_OUTPUT"
      - uses: actions/cache@v4
        id: cache
        with:
          path: ~/.cargo/bin/pow
          key: pow-${{ runner.os }}-${{ steps.latest.outputs.commit }}
      - name: Install pow
        if: steps.cache.outputs.cache-hit != 'true'
        run: cargo install --locked --git "$POW_REPOSITORY" powlang
      - run: pow check --format github --deny-warnings
      - run: pow test
