name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  tests:
    uses: ./.github/workflows/tests.yml

  build:
    runs-on: ubuntu-latest
    container: python:3.11-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: python3 -m pip install uv
      - name: Build and try the wheel
        run: .ci/package --tag "$GITHUB_REF_NAME" --keep dist
      - name: Build the Windows installer, and try it under Wine
        run: SHEETMINER_DIST=dist .ci/wine
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist
          if-no-files-found: error

  publish:
    needs: [tests, build]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - name: Attach them to a release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: >
          gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --title "Sheetminer ${GITHUB_REF_NAME#v}"
          --notes "On Windows, download Sheetminer-Setup.exe and open it. On a Mac, download the source code and follow the README.
          [What has changed]($GITHUB_SERVER_URL/$GITHUB_REPOSITORY/blob/$GITHUB_REF_NAME/CHANGELOG.md)"
