# How a project uses the action, with eltool itself for the project. Another project has eltool's source
# in a folder such as tools/eltool, and names ./tools/eltool/.github/actions/check.
name: example
on: workflow_dispatch
permissions:
  contents: read
jobs:
  loads:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: make deps install DESTDIR="$PWD/dist"
      - uses: ./.github/actions/check
        with: {paths: dist, options: --enable=hygiene}
