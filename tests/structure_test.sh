#!/bin/bash
# The layers of lib/README.md, and what the library exports.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

# The folders of each row of the table of layers, from the top.
layers() {
    sed -n 's/^| \(`[a-z/]*\/`[^|]*\)|.*/\1/p' "$TOP/lib/README.md" | tr -d '`,'
}

test_a_layer_includes_only_those_below_it() {
    local folder below
    assertEquals 'the table names every folder' "$(cd "$TOP" && printf '%s\n' cmd/ lib/*/)" "$(layers | xargs -n 1 | sort)"
    for folder in $(layers); do
        below=$(layers | sed "1,\\|$folder|d" | xargs | sed 's|lib/||g; s/ /|/g')
        [ "$folder" != cmd/ ] || below='commands/|output/|run/'
        same '' exits 1 grep -rP "^#include \"(?!eltool|$folder|${folder#lib/}${below:+|$below})" "$TOP/$folder"
    done
    same '' exits 1 grep -r '^#include "\(commands\|run\)/' "$TOP/cmd/output"
    same '' exits 1 grep -r '^#include "commands/' "$TOP/cmd/run"
}

test_only_one_layer_calls_libelf() {
    local object
    for object in "$BUILD"/{lib,cmd}/*/*.o; do
        nm -uj "$object" | grep -q '^g\?elf\(32\|64\)\?_' && basename "${object%/*}"
    done | sort -u >callers
    same elf cat callers
}

test_the_exports_are_those_of_the_headers() {
    local declared
    declared=$(cat "$TOP"/lib/*.h | grep -v '^typedef' | grep -oP '\beltool_\w+(?=\((?!3\)))' | sort -u)
    assertContains "$declared" eltool_file_open
    assertEquals shared "$declared" "$(nm -Dj --defined-only "$BUILD/libeltool.so" | sed '/^ELTOOL_[0-9]/d; s/@.*//' | sort)"
    assertEquals static "$declared" "$(nm -gj --defined-only "${PLAIN%/*}/libeltool.a" | sort)"
    assertEquals promised "$declared" "$(cut -f 2 "$TOP/.ci/exports.tsv" | grep ^eltool_ | sort)"
}

test_each_header_stands_alone_in_c_and_cxx() {
    local header
    for header in "$TOP"/lib/*.h; do
        expect 0 gcc -std=c99 -pedantic -Wall -Wextra -Werror -fsyntax-only -x c "$header"
        expect 0 g++ -std=c++11 -pedantic -Wall -Wextra -Werror -fsyntax-only -x c++ "$header"
    done
}

. shunit2
