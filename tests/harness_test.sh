#!/bin/bash
# What the other suites rely on: a wrong status and a sloppy fixture fail the test.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

# stand_in ENDING: an eltool that prints the row "a b", and then runs the command ENDING.
stand_in() {
    mkdir -p bin
    printf '%s\n' '#!/bin/sh' 'printf "a\tb\n"' 'ulimit -c 0' "$1" >bin/eltool
    chmod +x bin/eltool
}

# verdict STATUS BODY: a suite whose one test is BODY ends with STATUS.
verdict() {
    printf '%s\n' ". '$TOP/tests/common.sh'" "test_it() { $2; true; }" '. shunit2' >inner_test.sh
    env -u PLAIN_BUILD BUILD="$PWD/bin" bash inner_test.sh >log 2>&1
    local status=$?
    assertEquals "$2: $(cat log)" "$1" $status
}

# In each, @ stands before the command that runs eltool.
USES=('same "a b" @rows x needed' 'same "a b" sort <(@rows x needed)' 'assertEquals "a b" "$(@rows x needed)"'
    '@rows x needed | cat >listed' '@eltool needed >listed 2>&1' 'same 1 wc -l < <(@confined needed)'
    '@predicted needed | cat >listed' 'same a cut -f1 <(@eltool needed)')

test_a_crash_after_the_right_rows_fails_the_test() {
    local use
    stand_in 'kill -SEGV $$'
    for use in "${USES[@]}" 'checkable_plan >plan' 'same "a b" exits 1 rows x needed'; do
        verdict 1 "${use/@/}"
        says log 'status 139'
    done
}

test_the_status_is_0_unless_the_caller_names_another() {
    local use status
    for status in 0 1; do
        stand_in "exit $status"
        for use in "${USES[@]}"; do
            verdict $status "${use/@/}"
            verdict $((!status)) "${use/@/exits 1 }"
        done
    done
}

test_same_judges_any_command() {
    verdict 0 'same "" true'
    verdict 1 'same "" false'
}

test_what_gcc_14_refuses_builds_with_no_compiler() {
    local source compiler
    for compiler in gcc clang; do
        verdict 0 "compiler=$compiler library libx.so 'int f(void) { return 0; }'"
        for source in 'int f(void) { return g(); }' 'static x;' 'int *p = 1;' 'long x; int *p = &x;' \
            'int f(void) { return; }' 'void f(void) { return 1; }'; do
            verdict 1 "compiler=$compiler library libx.so '$source'"
            says log 'error: '
        done
    done
    verdict 1 "BUILD='$BUILD' host 'int main(void) { return undeclared(); }'"
    says log 'error: '
    says log implicit-function-declaration
}

. shunit2
