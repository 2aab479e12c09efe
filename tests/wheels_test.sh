#!/bin/bash
# Wheels and their tags (PEP 599, 600 and 656), and what `requires` says of a tree.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

# module PATH VERSION [WORD...]: a Python module for $machine that needs $symbol@GLIBC_VERSION.
# It is linked with a stand-in for libc.
module() {
    local compiler name=${1##*/}
    compiler=$(for_machine "${machine:-x86_64}-linux-gnu${abi-}")
    library stand-in/libc.so.6 "$(defining "${symbol:-f}")" VERSIONS="GLIBC_$2 { *; };"
    library "$1" "$(defining "PyInit_${name%%.*}" && using PyLong_FromLong "${symbol:-f}")" SONAME= stand-in/libc.so.6 "${@:3}"
}

# native_module PATH SOURCE [WORD...]: with this machine's libc.
native_module() {
    local name=${1##*/}
    library "$1" "$(defining "PyInit_${name%%.*}" && using PyLong_FromLong) $2" SONAME= -nostartfiles "${@:3}"
}

# tagged TAGS: makes a wheel of tree/, and prints its name.
tagged() {
    pack tree "demo-1-cp311-abi3-$1.whl" && echo "demo-1-cp311-abi3-$1.whl"
}

# needs 'KIND VALUE|...' OPERAND: these rows, in any order.
needs() {
    expect 0 eltool requires --format=tsv --columns=kind,value "$2"
    assertEquals "what $2 requires" "$(tr '|' '\n' <<<"$1" | sort)" "$(tr '\t' ' ' <out | sort)"
}

best_tag() {
    expect 0 eltool requires --format=tsv --columns=kind,value "$2"
    assertEquals "the tag of $2" "$1" "$(sed -n 's/^tag\t//p' out)"
}

test_a_wheel_is_held_to_its_tag() {
    on_x86_64 || return 0
    native_module tree/demo/core.so "$(using getrandom)"
    local old
    old=$(tagged manylinux_2_24_x86_64)
    passes "$(tagged manylinux_2_26_x86_64)"
    passes "$(tagged linux_x86_64)"
    finds 1 'version-ceiling getrandom@GLIBC_2.25' "$old"
    same "$old/demo/core.so" exits 1 rows file check "$old/demo/core.so"
    passes --profile=manylinux_2_28 "$old"
    mkdir dist && mv ./*.whl dist
    same "dist/$old/demo/core.so" exits 1 rows file check dist
}

# glibc has getrandom since 2.25, and auditwheel's next policy is 2_26.
test_the_tag_that_a_wheel_could_have_after_repair() {
    on_x86_64 || return 0
    local wheel
    library outside/libinner.so.1 "$(using getrandom)" -nostartfiles
    library outside/libouter.so.1 '' -nostartfiles outside/libinner.so.1 RUNPATH='$ORIGIN'
    native_module tree/core.so '' outside/libouter.so.1 RUNPATH="$PWD/outside"
    wheel=$(tagged linux_x86_64)
    same 'tag linux_x86_64|repaired-tag manylinux_2_26_x86_64' grep tag <(rows kind,value requires "$wheel")
    expect 0 eltool requires "$wheel"
    says out 'core.so needs getrandom@GLIBC_2.25 through libinner.so.1'
    native_module tree/vector.so "$(using _ZGVbN2v_cos)" -lmvec
    library outside/libinner.so.1 '' -nostartfiles
    same 'repaired-tag manylinux_2_24_x86_64' grep repaired <(rows kind,value requires "$(tagged linux_x86_64)")
    rm outside/libinner.so.1
    expect 0 eltool requires "$wheel"
    says out 'libinner.so.1, which is not here'
    native_module tree/core.so ''
    expect 0 eltool requires "$(tagged linux_x86_64)"
    does_not_say out repaired-tag
}

test_each_of_several_tags_counts() {
    on_x86_64 || return 0
    native_module tree/core.so "$(using getrandom)"
    finds 1 'version-ceiling getrandom@GLIBC_2.25' "$(tagged manylinux_2_28_x86_64.manylinux2014_x86_64)"
    finds 1 'version-ceiling getrandom@GLIBC_2.25' "$(tagged manylinux_2_17_x86_64.manylinux_2_28_x86_64)"
    passes "$(tagged manylinux_2_27_x86_64.manylinux_2_28_x86_64)"
}

test_the_older_names() {
    on_x86_64 || return 0
    local row name fits later
    for row in 'manylinux1 splice@2.5 sched_getcpu@2.6' 'manylinux2010 recvmmsg@2.12 prlimit@2.13' \
        'manylinux2014 secure_getenv@2.17 fcntl64@2.28'; do
        read -r name fits later <<<"$row"
        native_module tree/core.so "$(using "${fits%@*}")"
        passes "$(tagged "${name}_x86_64")"
        native_module tree/core.so "$(using "${later%@*}")"
        finds 1 "version-ceiling ${later/@/@GLIBC_}" "$(tagged "${name}_x86_64")"
        finds 1 "version-ceiling ${later/@/@GLIBC_}" --profile="$name" tree
    done
}

test_a_whole_tag_as_the_profile() {
    on_x86_64 || return 0
    native_module tree/core.so "$(using getrandom)"
    passes --profile=manylinux_2_28_x86_64 tree
    finds 1 'version-ceiling getrandom@GLIBC_2.25' --profile=manylinux2014_x86_64 tree
    same wrong-machine exits 1 rows rule check --profile=manylinux_2_28_aarch64 tree
    refuses manylinux2015 eltool check --profile=manylinux2015 tree
    refuses manylinux_2_28_vax eltool check --profile=manylinux_2_28_vax tree
}

test_a_release_of_glibc_without_a_policy() {
    on_x86_64 || return 0
    native_module tree/core.so "$(using gettid)"
    passes "$(tagged manylinux_2_30_x86_64)"
    passes "$(tagged manylinux_2_99_x86_64)"
    finds 1 'version-ceiling gettid@GLIBC_2.30' "$(tagged manylinux_2_29_x86_64)"
}

test_a_library_is_promised_or_shipped() {
    on_x86_64 || return 0
    library tree/demo.libs/libx.so.1 'int x;' -nostdlib
    native_module tree/demo/core.so "$(using x)" tree/demo.libs/libx.so.1 RUNPATH='$ORIGIN/../demo.libs'
    passes "$(tagged manylinux1_x86_64)"
    mv tree/demo.libs outside
    finds 1 'allowed-libraries libx.so.1' --library-path=outside "$(tagged manylinux1_x86_64)"
}

test_pip_makes_no_links() {
    library tree/libx.so.1.0 'int x;' -nostdlib SONAME=libx.so.1 && ln -s libx.so.1.0 tree/libx.so.1
    native_module tree/core.so "$(using x)" tree/libx.so.1 RUNPATH='$ORIGIN'
    pack tree demo.zip
    passes demo.zip
    finds 1 'bad-library libx.so.1' "$(tagged "linux_$(uname -m)")"
}

test_each_wheel_is_a_tree_by_itself() {
    opening_program host/app "$(defining api)" && library plugin/plugin.so "$(using api)"
    pack host host.whl && pack plugin plugin.whl
    passes host plugin
    finds 1 'missing-symbol api' host.whl plugin.whl
}

test_musllinux() {
    on_x86_64 || return 0
    compiler=musl-gcc native_module tree/core.so "$(using puts)"
    passes "$(tagged musllinux_1_2_x86_64)"
    passes "$(tagged musllinux_1_1_x86_64)"
    needs 'machine x86-64|libc musl|library libc.so|tag musllinux_1_2_x86_64' tree
    finds 1 'allowed-libraries libc.so' --disable=bad-library,missing-library "$(tagged manylinux_2_17_x86_64)"
    native_module tree/core.so "$(using puts)"
    finds 1 'allowed-libraries libc.so.6' "$(tagged musllinux_1_2_x86_64)"
}

test_a_wheel_for_another_machine() {
    local machine
    for machine in aarch64:aarch64 powerpc64le:ppc64le armv7a:armv7l; do
        [[ $machine != arm* ]] || local abi=eabihf
        machine=${machine%:*} module tree/core.so 2.28
        passes "$(tagged "manylinux_2_28_${machine#*:}")"
        finds 1 'version-ceiling f@GLIBC_2.28' "$(tagged "manylinux2014_${machine#*:}")"
        best_tag "manylinux_2_28_${machine#*:}" tree
    done
}

test_a_wheel_for_another_machine_is_still_linked() {
    local compiler
    compiler=$(for_machine aarch64-linux-gnu)
    library tree/libs/libx.so.1 'int x;'
    machine=aarch64 module tree/core.so 2.17 tree/libs/libx.so.1
    expect 1 eltool check "$(tagged manylinux2014_aarch64)"
    says out libx.so.1
}

test_wrong_machine() {
    machine=aarch64 module tree/core.so 2.17
    passes "$(tagged manylinux2014_aarch64)"
    finds 1 'wrong-machine AArch64' "$(tagged manylinux2014_x86_64)"
    foreign_library tree/core.so
    finds 1 'wrong-machine AArch64' "$(tagged linux_x86_64)"
    rm tree/core.so && narrow_library tree/narrow.so
    same wrong-machine exits 1 rows rule check "$(tagged manylinux2014_x86_64)"
}

# pip would install it on s390x too.
test_a_tag_for_a_machine_that_no_file_is_for() {
    foreign_library tree/libx.so
    same wrong-machine exits 1 rows rule check "$(tagged manylinux2014_aarch64.manylinux2014_s390x)"
}

# auditwheel bars uncompress2 of zlib before manylinux_2_34.
test_barred_symbol() {
    on_x86_64 || return 0
    library stand-in/libz.so.1 "$(defining uncompress uncompress2)" -nostdlib
    native_module tree/core.so "$(using uncompress)" stand-in/libz.so.1
    passes "$(tagged manylinux_2_28_x86_64)"
    native_module tree/core.so "$(using uncompress2)" stand-in/libz.so.1 RUNPATH='$ORIGIN'
    finds 1 'barred-symbol uncompress2' "$(tagged manylinux_2_28_x86_64)"
    passes "$(tagged manylinux_2_34_x86_64)"
    best_tag manylinux_2_34_x86_64 tree
    cp stand-in/libz.so.1 tree
    passes "$(tagged manylinux_2_28_x86_64)"
}

test_requires_sums_up_a_tree() {
    local operand
    module tree/old.so 2.9 +libm.so.6 +libshipped.so.1 RUNPATH="\$ORIGIN/libs"
    symbol=newer module tree/new.so 2.12
    compiler=$(for_machine x86_64-linux-gnu) library tree/libs/libshipped.so.1 ''
    pack tree p.{tar.gz,deb}
    for operand in tree p.{tar.gz,deb} "$(tagged linux_x86_64)"; do
        needs 'machine x86-64|libc glibc|library libc.so.6|library libm.so.6|version GLIBC_2.12|tag manylinux_2_12_x86_64' "$operand"
        expect 0 eltool requires --format=json "$operand"
        same "$operand" jq -rs 'map(.file) | unique[]' out
        jq -r 'select(.kind == "version").because' out >because
        says because new.so
        says because newer
    done
    same 'file kind value because' jq -rs 'map(keys_unsorted | join(" ")) | unique[]' out
    best_tag linux_x86_64 tree/old.so
}

test_requires_the_newest_of_each_family_from_outside() {
    local compiler
    compiler=$(for_machine x86_64-linux-gnu)
    library outside/libstdc++.so.6 'int a, b, c;' VERSIONS='GLIBCXX_3.4.9 { a; }; GLIBCXX_3.4.19 { b; }; CXXABI_1.3 { c; };'
    library tree/libown.so 'int own;' VERSIONS='OWN_1 { *; };'
    library tree/libx.so "$(using a b c own)" outside/libstdc++.so.6 tree/libown.so RUNPATH="\$ORIGIN"
    needs 'machine x86-64|library libstdc++.so.6|version GLIBCXX_3.4.19|version CXXABI_1.3|tag manylinux_2_17_x86_64' tree
}

test_the_best_tag_at_each_edge() {
    local row
    for row in 2.2.5:2_5 2.5:2_5 2.6:2_12 2.17:2_17 2.18:2_24 2.28:2_28 2.29:2_31; do
        module tree/core.so "${row%:*}"
        best_tag "manylinux_${row#*:}_x86_64" tree
    done
    module tree/core.so PRIVATE
    best_tag linux_x86_64 tree
}

test_requires_of_a_static_program_and_of_two_machines() {
    compiler=$(for_machine x86_64-linux-gnu) compile tree/static 'void _start(void) {}' -static
    needs 'machine x86-64|tag manylinux_2_5_x86_64' tree
    foreign_library tree/libx.so
    needs 'machine x86-64|tag manylinux_2_5_x86_64|machine AArch64|tag manylinux_2_17_aarch64' tree
}

test_requires_gives_no_answer_for_a_part() {
    module tree/core.so 2.17 && pack tree p.tar.gz
    head -c -10 p.tar.gz >cut.tar.gz
    refuses cut.tar.gz eltool requires cut.tar.gz
    same '' cat out
    head -c 700 tree/core.so >tree/cut.so
    refuses cut.so eltool requires tree
    same '' cat out
}

. shunit2
