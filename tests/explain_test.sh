#!/bin/bash
# What needed tells people: the tree, the diagnoses, --explain, --why and the graph.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

chain() {
    local compiler='gcc -nostdlib'
    library lib/libleaf.so 'int leaf, unused;'
    library lib/libmid.so 'extern int leaf; int *use = &leaf;' lib/libleaf.so
    library libtop.so '' +libmid.so +libleaf.so "$1=/nowhere:\$ORIGIN/lib"
}

test_the_tree() {
    chain RPATH
    same "libtop.so|├── libmid.so => $PWD/lib/libmid.so (rpath)|│   └── also libleaf.so|└── libleaf.so => $PWD/lib/libleaf.so (rpath)" \
        eltool needed libtop.so
}

test_direct_does_not_search() {
    program app '' +libabsent.so RUNPATH=/x
    expect 0 eltool needed --direct app
    says out 'runpath /x'
    same 'libabsent.so -|libc.so.6 -' rows name,path needed --direct app
}

advises() {
    expect 1 eltool needed app
    says out "$1"
}

test_each_diagnosis() {
    empty_libraries lib/libleaf.so.2
    library lib/libmid.so '' +libleaf.so.2
    program app '' +libmid.so RUNPATH='$ORIGIN/lib'
    advises 'is in the RUNPATH of app, but RUNPATH is not inherited'
    says out '/usr/lib/libleaf.so.2 (default)'
    library lib/libmid.so '' +libleaf.so.2 RUNPATH=/nowhere
    program app '' +libmid.so RPATH='$ORIGIN/lib'
    advises 'libmid.so has a RUNPATH, which hides every RPATH'
    program app '' +libleaf.so.1 RUNPATH='$ORIGIN/lib'
    advises 'has libleaf.so.2, but not libleaf.so.1'
    library lib/libleaf.so.1.5 '' SONAME=libleaf.so.1
    advises 'ln -s libleaf.so.1.5'
    ln -s gone lib/libleaf.so.1
    advises 'is a link that leads nowhere'
    program app '' +libleaf.so.2
    advises "-rpath,'\$ORIGIN/lib'"
    program app '' +build/libx.so
    advises 'give the library a SONAME'
}

test_explain_lists_each_candidate() {
    on_x86_64 || return 0
    narrow_library narrow/libx.so
    library good/libx.so '' -nostdlib
    library libtop.so '' +libx.so -nostdlib RUNPATH='/nowhere:$ORIGIN/narrow:$ORIGIN/good:/never'
    same "/nowhere/libx.so absent|$PWD/narrow/libx.so passed-over|$PWD/good/libx.so taken" \
        rows path,outcome needed --explain libtop.so
    expect 0 eltool needed --explain libtop.so
    says out 'narrow/libx.so (runpath of libtop.so): is 32-bit'
}

test_why() {
    chain RPATH
    same 'libtop.so -> libleaf.so -|libtop.so -> libmid.so -> libleaf.so leaf' \
        rows chain,symbol needed --why=libleaf libtop.so
    expect 1 eltool needed --why=libother.so libtop.so
}

test_the_graph() {
    chain RPATH
    expect 0 eltool needed --format=dot libtop.so
    same 'n0 -> n1|n0 -> n2|n1 -> n2' grep -o 'n. -> n.' out
    library libodd.so '' $'+lib"];\\\n.so' -nostdlib
    expect 1 eltool needed --format=dot libodd.so
    says out 'label="lib\"];\\\\\\n.so"'
}

test_optional_libraries() {
    noted() {
        program app "$(dlopen_note "$1")"
    }
    noted "[{'feature':'maths','soname':['libm.so.99','libm.so.6']},{'soname':['libgone.so'],'priority':'suggested'}]"
    expect 0 eltool needed app
    says out 'optional libgone.so => not found (suggested)'
    same 'libm.so.6 cache optional|libgone.so - optional' grep optional <(rows name,found_by,kind needed --optional app)
    same '' exits 1 grep libgone <(rows name needed app)
    noted '[{'
    expect 0 eltool needed app
    says out 'is not valid JSON'
}

. shunit2
