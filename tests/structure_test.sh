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
        [ "$folder" != cmd/ ] || below='commands/|output/|run/|base/suggest.h|base/threads.h'
        same '' exits 1 grep -rP "^#include \"(?!eltool|$folder|${folder#lib/}${below:+|$below})" "$TOP/$folder"
    done
    same '' exits 1 grep -r '^#include "\(commands\|run\)/' "$TOP/cmd/output"
    same '' exits 1 grep -r '^#include "commands/' "$TOP/cmd/run"
}

# A copy calls back into the library that is loading it, so lib/exec/ cannot be a line.
test_no_files_call_each_other_in_a_circle() {
    local source
    for source in "$TOP"/{lib,cmd}/*/*.c "$TOP"/lib/*/*/*.c; do
        source=${source#"$TOP"/}
        [[ $source == lib/exec/* ]] || nm -gPA "$BUILD/${source%.c}.o"
    done >symbols
    awk '$3 != "U" { home[$2] = $1; next } { user[NR] = $1; name[NR] = $2 }
         END { for (i in user) if (name[i] in home) print user[i], home[name[i]] }' symbols >calls
    assertTrue 'there are calls' '[ -s calls ]'
    expect 0 tsort calls
}

test_only_the_rules_ask_which_libc_it_is() {
    grep -rlE '\b(LIBC_(GLIBC|MUSL)|(glibc|musl)_rules|is_(glibc|musl)_loader|release [<>])' "$TOP"/{lib,cmd} \
        --include='*.[ch]' | sed "s|$TOP/lib/||" | grep -vE '^(system|process)/(glibc|musl)\.[ch]$' >askers
    same 'process/rules.h|system/choose.c|system/loader.h' sort askers
}

# The rest reads settings, writes output, or runs what is on this machine.
test_only_the_file_system_looks_at_a_target() {
    local object
    for object in "$BUILD"/lib/{elf,system,process,plan,explain,file,platform,artifact,survey,check,check/*,requires,calls}/*.o; do
        nm -uj "$object"
    done >called
    same '' exits 1 grep -E '^(f?open(at|dir)?|[fl]?stat(at|x)?|readlink(at)?|realpath|access|scandir|fts_open|mmap)(64)?$' called
}

test_only_one_layer_calls_libelf() {
    local object
    for object in "$BUILD"/{lib,cmd}/*/*.o "$BUILD"/lib/*/*/*.o; do
        nm -uj "$object" | grep -q '^g\?elf\(32\|64\)\?_' && basename "${object%/*}"
    done | sort -u >callers
    same elf cat callers
}

test_only_one_layer_knows_libarchive() {
    same "$TOP/lib/package/libarchive.h" grep -rl '<archive' "$TOP"/{lib,cmd}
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
