#!/bin/bash
# One entry for each cause, and few waivers. Each tree is built with a known number of faults.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"
HERE=RUNPATH='$ORIGIN'

many_symbols() {
    library dist/liblacking.so.1 "$(using gfx_{100..599})"
}

many_programs() {
    local i
    program dist/tool_10 '' +libgone.so.1
    for i in {11..59}; do cp dist/tool_{10,"$i"}; done
}

many_duplicates() {
    library dist/libone.so.1 "$(defining one twice_{100..399})"
    library dist/libtwo.so.1 "$(defining two twice_{100..399})"
    program dist/app "$(using one two)" dist/lib{one,two}.so.1 "$HERE"
}

# prints LINES STATUS ARGUMENT...: so many lines from check, which are left in the file out.
prints() {
    expect "$2" eltool check "${@:3}"
    assertEquals "lines of ${*:3}: $(head -c 600 out)" "$1" "$(wc -l <out)"
}

# reports ENTRIES ROWS STATUS: in every format.
reports() {
    prints "$2" "$3" --enable=hygiene --format=tsv --columns=cause dist
    assertEquals 'causes' "$1" "$(sort -u out | wc -l)"
    mv out causes
    prints "$2" "$3" --enable=hygiene --format=json dist
    same "$(cat causes)" jq -r .cause out
    prints "$2" "$3" --enable=hygiene --verbose dist
    prints "$2" "$3" --enable=hygiene --verbose --format=github dist
    prints "$1" "$3" --enable=hygiene --format=github dist
    prints "$1" "$3" --enable=hygiene dist
}

test_the_symbols_that_one_file_lacks() {
    many_symbols
    reports 1 500 1
    says out dist/liblacking.so.1
    says out gfx_100
    assertTrue "a count in $(cat out)" "grep -qE '\\b(500|49[0-9] more)' out"
    assertTrue 'the entry is short' "[ $(wc -c <out) -lt 600 ]"
}

test_the_programs_that_miss_one_library() {
    many_programs
    reports 1 50 1
    says out libgone.so.1
    says out dist/tool_10
    assertTrue "a count in $(cat out)" "grep -qE '\\b(50|4[0-9] (more|other))' out"
}

test_the_duplicates_of_two_libraries() {
    many_duplicates
    reports 1 300 0
    says out libone.so.1
    says out libtwo.so.1
}

test_the_programs_that_suffer_from_one_library() {
    library dist/libbroken.so.1 "$(defining f && using gone_{a,b})"
    program dist/a "$(using f)" dist/libbroken.so.1 "$HERE"
    cp dist/a dist/b
    starts 1 dist/a
    prints 1 1 dist
    says out libbroken.so.1
}

# A library of the system uses it twice, and only the use that is not lazy is told.
test_a_lone_symbol_is_the_cause_however_it_is_bound() {
    make_root root
    library old/libsource.so "$(defining gone)" VERSIONS='GLIBC_PRIVATE { *; };'
    library root/usr/lib/libsource.so "$(defining other)" VERSIONS='GLIBC_PRIVATE { *; };'
    library root/usr/lib/libuser.so "void gone(void); void (*kept)(void) = gone; void user(void) { gone(); }" \
        old/libsource.so -z lazy
    program root/opt/app "$(using user)" root/usr/lib/libuser.so
    same missing-symbol:gone@GLIBC_PRIVATE exits 1 rows cause check --root=root root/opt
}

test_different_causes_stay_apart() {
    many_symbols && many_programs && many_duplicates
    library dist/libother.so.1 "$(using net_{open,close})"
    program dist/lonely '' +libaway.so.1
    reports 5 $((500 + 50 + 300 + 2 + 1)) 1
    same 'file rule severity subject message cause' sed -n '1s/\t/ /gp' <(exits 1 eltool check --format=tsv --header dist)
}

test_errors_come_before_warnings() {
    many_duplicates && many_programs
    prints 2 1 --enable=hygiene dist
    same 'error|warning' awk -F': ' '{ print $2 }' <(exits 1 eltool check --enable=hygiene dist)
}

test_written_waivers_are_few_and_silence_everything() {
    many_symbols && many_programs && many_duplicates
    expect 0 eltool check --enable=hygiene --write-waivers=policy dist
    assertTrue "at most eight lines a cause: $(head -n 30 policy)" "[ $(grep -c ^waive policy) -le 24 ]"
    passes --enable=hygiene --policy=policy --fail-on=warning dist
}

test_written_waivers_let_new_faults_through() {
    many_symbols && many_programs
    expect 0 eltool check --write-waivers=policy dist
    library dist/liblacking.so.1 "$(using gfx_{100..599} net_open)"
    library dist/libnew.so.1 "$(using gfx_100)"
    program dist/server '' +libgone.so.1
    program dist/tool_10 '' +libgone.so.1 +libaway.so.1
    same 'dist/liblacking.so.1 net_open|dist/libnew.so.1 gfx_100|dist/server libgone.so.1|dist/tool_10 libaway.so.1' \
        exits 1 rows file,subject check --policy=policy dist
}

test_eight_subjects_are_waived_by_name() {
    library libx.so "$(using gfx_{1..8})"
    expect 0 eltool check --write-waivers libx.so
    mv out policy
    same "$(printf 'gfx_%s\n' {1..8})" awk '/^waive/ { print $4 }' policy
    library libx.so "$(using gfx_{1..9})"
    finds 1 'missing-symbol gfx_9' --policy=policy libx.so
}

test_subjects_with_nothing_in_common_get_no_bare_star() {
    library libx.so "$(using {a..l}_{one,two})"
    expect 0 eltool check --write-waivers=policy libx.so
    passes --policy=policy libx.so
    library libx.so "$(using {a..l}_{one,two} zebra)"
    finds 1 'missing-symbol zebra' --policy=policy libx.so
}

test_a_shared_glob_keeps_odd_names_literal() {
    local name
    program app '' +libgone.so.1
    for name in {10..29}; do install -D app "dist/a [b]*/$name"; done
    expect 0 eltool check --write-waivers=policy dist
    passes --policy=policy dist
    install -D app 'dist/a b/10'
    same 'dist/a b/10' exits 1 rows file check --policy=policy dist
}

test_a_waiver_for_what_the_host_has_is_unused() {
    library dist/plugin.so "$(using api)"
    library dist/spam.so "$(defining PyInit_spam && using PyLong_FromLong)"
    opening_program dist/app "$(defining api)"
    printf 'waive missing-symbol %s the host has it\n' 'dist/plugin.so api' 'dist/spam.so Py*' >policy
    finds 1 'unused-waiver api|unused-waiver Py*' --policy=policy --fail-on=warning dist
    rm dist/app
    finds 0 'unused-waiver Py*' --policy=policy dist
}

test_nothing_is_written_for_what_the_tree_explains() {
    library dist/plugin.so "$(using api)"
    opening_program dist/app "$(defining api)"
    expect 0 eltool check --write-waivers dist
    does_not_say out 'waive '
}

test_a_program_and_the_library_of_its_name_are_one_family() {
    library dist/libsnake3.12.so.1.0 "$(defining own twice)"
    program dist/snake3.12 "$(defining twice && using own)" -rdynamic dist/libsnake3.12.so.1.0 "$HERE"
    passes --enable=hygiene dist
    mv dist/snake3.12 dist/snakes
    finds 0 'duplicate-symbol twice' --enable=hygiene dist
}

test_the_parts_of_glibc_are_one_family() {
    local libm=${LIBC%/*}/libm.so.6
    strong_exports() { nm -D --defined-only "$1" | awk '$2 == "T" { print $3 }' | sort; }
    requires 'a libm that repeats some of libc' test -n "$(comm -12 <(strong_exports "$LIBC") <(strong_exports "$libm"))" || return 0
    make_root root
    install -D "$libm" "root$libm"
    program root/app "$(using cos)" -lm
    expect 0 eltool check --enable=hygiene --root=root --format=tsv --columns=rule root
    does_not_say out duplicate-symbol
}

test_programs_that_repeat_the_same_code_of_a_library_are_one_entry() {
    library dist/libcommon.so.1 "$(defining api shared_a shared_b other)"
    program dist/first "$(using api && defining shared_a shared_b)" dist/libcommon.so.1 "$HERE"
    program dist/second "$(using api && defining shared_b shared_a)" dist/libcommon.so.1 "$HERE"
    prints 1 0 --enable=hygiene dist
    program dist/third "$(using api && defining other)" dist/libcommon.so.1 "$HERE"
    prints 2 0 --enable=hygiene dist
}

test_a_root_without_the_link_to_its_loader_is_one_entry() {
    make_root root
    program root/app ''
    mkdir -p root/usr/lib/any-linux-gnu
    local interpreter
    interpreter=$(patchelf --print-interpreter root/app)
    mv "root$interpreter" root/usr/lib/any-linux-gnu/
    prints 1 1 --root=root root
    says out "the loader is at /usr/lib/any-linux-gnu/${interpreter##*/}, but the link to it is missing"
}

test_a_library_with_the_wrong_linkage_is_not_called_unused() {
    library dist/libdraw.so.1 "$(defining draw)"
    program dist/app "$(using draw)" dist/libdraw.so.1 "$HERE"
    library dist/libdraw.so.1 "$(defining _Z4drawv)"
    expect 127 dist/app
    finds 1 'missing-symbol draw' --enable=hygiene dist
}

test_an_ignored_library_path_is_mentioned_if_a_library_is_missing() {
    library deps/libdep.so "$(defining api)"
    program app "$(using api)" deps/libdep.so
    LD_LIBRARY_PATH=deps expect 0 ./app
    LD_LIBRARY_PATH=deps expect 1 eltool check app
    says err 'LD_LIBRARY_PATH is ignored'
    LD_LIBRARY_PATH=deps passes --library-path=deps app
}

. shunit2
