#!/bin/bash
# The manual is in step with the program, and its examples run.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

commands() {
    eltool --help | awk '/^  [a-z-]+  +[A-Z]/ { print $1 }'
}

rendered() {
    mandoc -Tascii -Owidth=1000 "$@" | sed 's/.\x08//g'
}

# The files that the examples name.
example_tree() {
    library dist/lib/libfoo.so.1 'int foo_open(void) { return 0; }' -Wl,-z,now
    program dist/bin/app 'int foo_open(void); int app_hello(void) { return 0; }
        int main(void) { return foo_open(); }' dist/lib/libfoo.so.1 -rdynamic -Wl,-z,now RUNPATH='$ORIGIN/../lib'
    library plugins/hello.so 'int app_hello(void); int hello(void) { return app_hello(); }'
    program bin/python3 'int PyModule_Create2(void) { return 0; }' -rdynamic
    library wheel/pkg/_speed.so 'int PyModule_Create2(void); int PyInit__speed(void) { return PyModule_Create2(); }'
    make_root image
}

test_every_option_and_column_is_in_its_page() {
    local command word
    for command in $(commands); do
        rendered "$TOP/man/eltool.1" "$TOP/man/eltool-$command.1" >pages
        eltool "$command" --help >help
        says help "eltool $command"
        for word in $(sed -n 's/^ .. .. *\(--[a-z-]*\).*/\1/p; s/^      \(--[a-z-]*\).*/\1/p' help) \
            $(sed -n '/^Columns:/,/^$/p' help | sed 's/.*://'); do
            assertTrue "$word of $command" "grep -qwe '$word' pages"
        done
        assertEquals "lines of $command --help that pass 80 columns" '' "$(awk 'length > 80' help)"
    done
    assertTrue 'there are commands' "[ -s pages ]"
}

test_every_rule_is_in_its_page() {
    local rule
    rendered "$TOP/man/eltool-rules.7" >page
    for rule in $(rows rule check --list-rules); do
        assertTrue "$rule" "grep -qe '^ *\([a-z-]*, \)*$rule\( \|,\|$\)' page"
    done
}

test_every_function_is_in_a_page() {
    local name
    for name in $(nm -Dj --defined-only "$BUILD/libeltool.so" | grep -o '^eltool_[a-z_]*'); do
        assertTrue "$name" "grep -qw $name '$TOP'/man/*.3"
    done
}

test_the_pages_are_clean() {
    same '' exits 1 grep -v 'referenced manual not found' <(mandoc -Tlint "$TOP"/man/*.[1-9] 2>/dev/null)
}

test_the_examples_run() {
    local page
    example_tree
    for page in "$TOP"/man/*.[15]; do
        example_of "$page" >example
        assertTrue "$page has examples" '[ -s example ]'
        expect 0 bash -eo pipefail example
    done
}

test_the_librarys_example_runs() {
    example_of "$TOP/man/libeltool.3" >example.c
    with_library example example.c
    expect 0 ./example /bin/true
    says out "libc.so.6 => $(ldd /bin/true | awk '/libc.so/ { print $3 }')"
}

test_the_example_of_four_pythons_runs() {
    with_libpython || return 0
    example_of "$TOP/man/eltool_exec.3" >example.c
    with_library example example.c
    ASAN_OPTIONS=detect_leaks=0 expect 0 ./example "$LIBPYTHON"
    same 4 grep -cx '252 [0-9]*' <(sort -u out)
}

. shunit2
