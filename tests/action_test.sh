#!/bin/bash
# How the GitHub Action passes its inputs to check.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

# action PATHS OPTIONS
action() {
    "$TOP/.github/actions/check/run" "$BUILD/eltool" "$@"
}

test_findings_become_annotations() {
    program dist/good '' && expect 0 action dist ''
    program dist/bad '' +libgone.so && expect 1 action dist ''
    says out '::error file=dist/bad'
}

test_each_line_is_a_path_or_a_glob() {
    local name
    for name in 'a b' -dash 'c[1]' deep/er/d.bin e.bin unnamed; do program "./$name" '' +libgone.so; done
    expect 1 action $'a b\n\n  -dash\nc[1]\n**/*.bin\n' '--format=tsv --columns=file'
    same '-dash|a b|c[1]|deep/er/d.bin|e.bin' sort out
    refuses '*.whl' action '*.whl' ''
    expect 2 action '' ''
}

test_quotes_keep_an_option_together() {
    empty_libraries 'my libs/libdep.so' && program app '' +libdep.so
    expect 0 action app $'--fail-on=error\n--library-path="my libs"'
    refuses quote action app '--library-path="my libs'
}

test_no_input_is_run() {
    program app ''
    expect 2 action '$(touch ran)*; `touch ran`' ''
    expect 2 action app '$(touch ran); `touch ran`'
    assertFalse '[ -e ran ]'
}

. shunit2
