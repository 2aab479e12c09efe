#!/bin/bash
# The plugins of one host, together. A real host opens them in the order that a warning names.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"
HERE=RUNPATH='$ORIGIN'

# each_opens HOST PLUGIN...
each_opens() {
    local plugin
    for plugin in "${@:2}"; do expect 0 "$1" "$plugin"; done
}

# named_order_fails HOST ARGUMENT...: the plugins in the message open, and then its file does not.
named_order_fails() {
    local file message earlier
    expect 0 eltool check --format=tsv --columns=file,message "${@:2}"
    IFS=$'\t' read -r file message <out
    mapfile -t earlier < <(grep -oE 'dist/[a-z0-9_/]*plugin\.so' <<<"$message")
    assertNotEquals "plugins in the warning '$message'" 0 ${#earlier[@]} || return 0
    expect 0 "$1" "${earlier[@]}"
    expect 1 "$1" "${earlier[@]}" "$file"
}

# bundle FOLDER SONAME NAME...: a plugin that uses these names of a library beside it.
bundle() {
    library "$1/$2" "$(defining "${@:3}")"
    library "$1/plugin.so" "$(using api "${@:3}")" "$1/$2" "$HERE"
}

static_tls() {
    echo "static __thread char t[$2] __attribute__((tls_model(\"initial-exec\"))); char *$1(void) { return t; }"
}

test_two_libraries_under_one_soname() {
    opening_program dist/app "$(defining api)"
    bundle dist/old libdep.so.1 first
    bundle dist/new libdep.so.1 first second
    each_opens dist/app dist/{old,new}/plugin.so
    expect 0 dist/app dist/{new,old}/plugin.so
    finds 0 'plugin-order libdep.so.1' dist
    named_order_fails dist/app dist
    says out second
    finds 1 'plugin-order libdep.so.1' --enable=plugin-order dist
    passes --disable=plugin-order dist
    mv dist/app .
    named_order_fails ./app --host=app dist
}

test_one_soname_with_a_newer_version() {
    opening_program dist/app "$(defining api)"
    local i
    for i in 1 2; do
        library dist/$i/libdep.so.1 "$(defining f)" VERSIONS="V$i { f; };"
        library dist/$i/plugin.so "$(using api f)" dist/$i/libdep.so.1 "$HERE"
    done
    finds 0 'plugin-order libdep.so.1|plugin-order libdep.so.1' dist
    named_order_fails dist/app dist
}

test_copies_that_serve_both_and_different_sonames_are_no_fault() {
    opening_program dist/app "$(defining api)"
    bundle dist/a libdep.so.1 first
    bundle dist/b libdep.so.1 first
    bundle dist/c libdep.so.2 first second
    expect 0 dist/app dist/{a,b,c}/plugin.so
    expect 0 dist/app dist/{c,b,a}/plugin.so
    passes dist
}

test_plugins_of_different_hosts_do_not_meet() {
    opening_program dist/old/app "$(defining api)"
    opening_program dist/new/app "$(defining api)"
    bundle dist/old libdep.so.1 first
    bundle dist/new libdep.so.1 first second
    passes dist
}

test_modules_meet_in_a_host_that_is_absent() {
    opening_program python ''
    library dist/old/libdep.so.1 "$(defining first)"
    library dist/new/libdep.so.1 "$(defining first second)"
    library dist/old/plugin.so "$(defining PyInit_plugin && using first)" +libdep.so.1 "$HERE"
    library dist/new/plugin.so "$(defining PyInit_plugin && using second)" +libdep.so.1 "$HERE"
    finds 0 'plugin-order libdep.so.1' dist
    named_order_fails ./python dist
}

test_the_one_bad_pair_is_found_among_many() {
    local i
    opening_program dist/app "$(defining api)"
    bundle dist/10 libdep.so.1 first second
    for i in {11..29}; do cp -r dist/10 "dist/$i"; done
    bundle dist/old libdep.so.1 first
    expect 1 dist/app dist/{old,10}/plugin.so
    named_order_fails dist/app dist
}

test_static_tls_that_adds_up_to_too_much() {
    local size outcomes=
    opening_program dist/app "$(defining api)"
    for size in 64 512 560 576 592 1024; do
        library dist/a/plugin.so "$(using api && static_tls f $size)" SONAME=
        install -D dist/{a,b}/plugin.so && install -D dist/{a,c}/plugin.so
        each_opens dist/app dist/a/plugin.so
        if dist/app dist/{a,b,c}/plugin.so >/dev/null; then
            outcomes+=0
            passes dist
        else
            outcomes+=1
            same 'plugin-order warning' rows rule,severity check dist
            named_order_fails dist/app dist
        fi
    done
    assertContains 'the limit lies among these sizes' "$outcomes" 01
}

test_static_tls_of_a_shared_library_counts_once() {
    opening_program dist/app "$(defining api)"
    library dist/libshared.so.1 "$(static_tls shared 1000)"
    library dist/a_plugin.so "$(using api shared)" dist/libshared.so.1 "$HERE"
    library dist/b_plugin.so "$(using api shared)" dist/libshared.so.1 "$HERE"
    expect 0 dist/app dist/{a,b}_plugin.so
    passes dist
    library dist/libown.so.1 "$(static_tls own 1000)"
    library dist/c_plugin.so "$(using api own)" dist/libown.so.1 "$HERE"
    named_order_fails dist/app dist
}

test_dynamic_tls_does_not_add_up() {
    opening_program dist/app "$(defining api)"
    library dist/a/plugin.so "$(using api) static __thread char t[4000]; char *f(void) { return t; }" SONAME=
    install -D dist/{a,b}/plugin.so
    expect 0 dist/app dist/{a,b}/plugin.so
    passes dist
}

# with_runtimes SONAME SONAME: a program that needs both.
with_runtimes() {
    rm -rf dist
    library "dist/$1" "$(defining one)"
    library "dist/$2" "$(defining two)"
    program dist/app "$(using one two)" "dist/$1" "dist/$2" "$HERE"
    starts 0 dist/app
}

test_two_runtimes_in_one_program() {
    local pair
    for pair in libgomp.so.1:libomp.so.5 libiomp5.so:libgomp-a34b3233.so.1 \
        libpython3.11.so.1.0:libpython3.12.so.1.0 libstdc++.so.6:libstdc++-1a2b3c4d.so.6; do
        with_runtimes "${pair%:*}" "${pair#*:}"
        finds 0 "duplicate-runtime ${pair#*:}" dist
    done
}

test_other_libraries_with_such_names_are_no_second_copy() {
    local pair
    for pair in libgomp.so.1:libstdc++.so.6 libomp.so.5:libomptarget.so.5 libpython3.so:libpython3.12.so.1.0; do
        with_runtimes "${pair%:*}" "${pair#*:}"
        passes dist
    done
}

test_two_runtimes_in_the_plugins_of_one_host() {
    opening_program dist/app "$(defining api)"
    bundle dist/a libgomp.so.1 parallel
    bundle dist/b libgomp.so.1 parallel
    passes dist
    bundle dist/c libomp.so.5 parallel
    expect 0 dist/app dist/{a,b,c}/plugin.so
    finds 0 'duplicate-runtime libomp.so.5' dist
    expect 0 eltool check dist
    says out libgomp.so.1
    says out dist/c/plugin.so
}

test_one_runtime_in_the_host_and_another_in_its_plugin() {
    library dist/libgomp.so.1 "$(defining gnu)"
    opening_program dist/app "$(defining api && using gnu)" dist/libgomp.so.1 "$HERE"
    bundle dist/a libomp.so.5 llvm
    expect 0 dist/app dist/a/plugin.so
    finds 0 'duplicate-runtime libomp.so.5' dist
}

test_runtimes_of_different_programs_do_not_meet() {
    library dist/libgomp.so.1 "$(defining parallel)"
    library dist/libomp.so.5 "$(defining parallel)"
    program dist/a "$(using parallel)" dist/libgomp.so.1 "$HERE"
    program dist/b "$(using parallel)" dist/libomp.so.5 "$HERE"
    passes dist
}

. shunit2
