#!/bin/bash
# Why a symbol is missing, the hints under --root, and the shape of reports.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"
HERE=RUNPATH='$ORIGIN'

# lacks SUBJECT ARGUMENT...: that is check's one finding. Its message is left in the file why.
lacks() {
    finds 1 "missing-symbol $1" "${@:2}"
    exits 1 rows message check "${@:2}" >why
}

# stops PROGRAM SYMBOL: the real loader misses it.
stops() {
    expect 127 "$1"
    says err "$2"
}

sarif() {
    expect 1 eltool check --format=sarif "$@"
}

# fingerprint SUBJECT ARGUMENT...
fingerprint() {
    exits 1 eltool check --format=sarif "${@:2}" |
        jq -c --arg subject "$1" '.runs[0].results[] | select(.properties.subject == $subject).partialFingerprints'
}

test_nothing_defines_it() {
    library libx.so "$(using nowhere)"
    lacks nowhere libx.so
    says why 'nothing defines'
}

test_a_file_for_glibc_in_a_process_of_musl() {
    local version
    library libx.so "$(using gnu_get_libc_version)" -nostartfiles
    version=$(nm -D libx.so | grep -o 'gnu_get_libc_version@.*')
    compiler=musl-gcc program app '' +libx.so "$HERE"
    stops ./app gnu_get_libc_version
    lacks "$version" app
    says why musl
    says why glibc
    compiler=musl-gcc library libx.so "$(using nowhere)"
    lacks nowhere app
    does_not_say why glibc
}

test_a_part_of_another_glibc() {
    library other/libc.so.6 "$(defining __private_elsewhere)" -nostdlib VERSIONS='GLIBC_PRIVATE { *; };'
    library libpart.so.1 "$(using __private_elsewhere)" -nostdlib other/libc.so.6
    program app '' +libpart.so.1 "$HERE"
    stops ./app __private_elsewhere
    lacks __private_elsewhere@GLIBC_PRIVATE app
    says why 'another build of glibc'
    says why "$(getconf GNU_LIBC_VERSION | cut -d' ' -f2)"
}

test_a_libc_and_a_loader_of_two_releases() {
    local loader
    program app '' && loader=$(interpreter_of app)
    library "other/${loader##*/}" "$(defining _dl_private_elsewhere)" -nostdlib VERSIONS='GLIBC_PRIVATE { *; };'
    library old/libc.so.6 "$(defining old && using _dl_private_elsewhere)" -nostdlib "other/${loader##*/}" \
        VERSIONS='GLIBC_2.11 { old; };'
    compile app "$(defining _start && using old)" -nostdlib old/libc.so.6 RUNPATH='$ORIGIN/old'
    stops ./app _dl_private_elsewhere
    lacks _dl_private_elsewhere@GLIBC_PRIVATE app
    says why old/libc.so.6
    says why 2.11
    says why "$(getconf GNU_LIBC_VERSION | cut -d' ' -f2)"
}

test_an_older_copy_comes_first() {
    library old/libx.so.1 "$(defining first)" && library older/libx.so.1 ''
    library new/libx.so.1 "$(defining first second)"
    program app "$(using second)" new/libx.so.1 RUNPATH='$ORIGIN/old:$ORIGIN/older:$ORIGIN/new'
    stops ./app second
    lacks second app
    says why 'old/libx.so.1 is found first'
    says why new/libx.so.1
    does_not_say why older/libx.so.1
    rm new/libx.so.1
    lacks second app
    does_not_say why 'found first'
}

test_the_host_has_loaded_an_older_copy() {
    library old/libx.so.1 "$(defining first)" && library new/libx.so.1 "$(defining first second)"
    opening_program app "$(using first)" old/libx.so.1 RUNPATH='$ORIGIN/old'
    library new/plugin.so "$(using second)" new/libx.so.1 "$HERE"
    expect 1 ./app new/plugin.so
    passes new/plugin.so
    lacks second --host=app new/plugin.so
    says why old/libx.so.1
    says why new/libx.so.1
    says why 'app opens it'
}

test_a_twin_of_another_version() {
    library libx.so.1 "$(defining f g)" VERSIONS='X_1 { g; }; X_2 { f; };'
    program app "$(using f)" libx.so.1 "$HERE"
    library libx.so.1 "$(defining f g)" VERSIONS='X_1 { f; }; X_2 { g; };'
    stops ./app 'f, version X_2'
    lacks f@X_2 app
    says why libx.so.1
    says why X_1
}

test_a_twin_of_the_other_linkage() {
    library libx.so.1 "$(defining parse)"
    program app "$(using parse)" libx.so.1 "$HERE"
    compiler=g++ library libx.so.1 "$(defining parse)"
    stops ./app parse
    lacks parse app
    says why _Z5parsev
    says why 'extern "C"'
    says why libx.so.1
    compiler=g++ program app 'void parse(); int main() { parse(); }' libx.so.1 "$HERE"
    library libx.so.1 "$(defining parse)"
    stops ./app _Z5parsev
    lacks _Z5parsev app
    says why 'linkage of C,'
    library libx.so.1 "$(defining parser)"
    lacks _Z5parsev app
    does_not_say why linkage
}

test_a_twin_with_the_other_string() {
    local abi declaration body symbol strings=$'#include <string>\n'
    for abi in 0 1; do
        if [ $abi = 0 ]; then
            declaration='void take(const std::string &)' body='{}'
        else
            declaration='std::string take()' body='{ return {}; }'
        fi
        compiler=g++ library libx.so.1 "$strings $declaration $body" -D_GLIBCXX_USE_CXX11_ABI=$((1 - abi))
        symbol=$(nm -D libx.so.1 | grep -o '_Z4take.*')
        program app "$(using "$symbol")" libx.so.1 "$HERE"
        compiler=g++ library libx.so.1 "$strings $declaration $body" -D_GLIBCXX_USE_CXX11_ABI=$abi
        stops ./app "$symbol"
        lacks "$symbol" app
        says why "_GLIBCXX_USE_CXX11_ABI=$abi"
        says why libx.so.1
    done
}

test_an_overload_is_no_twin() {
    local symbol=_Z4takeRKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE
    compiler=g++ library libx.so.1 'void take(int) {}'
    library libuser.so "$(using $symbol)" libx.so.1 "$HERE"
    lacks $symbol libuser.so
    does_not_say why CXX11_ABI
}

test_a_hidden_twin() {
    local hiding
    library libx.so.1 "$(defining secret)"
    program app "$(using secret)" libx.so.1 "$HERE"
    for hiding in -fvisibility=hidden 'VERSIONS={ local: *; };'; do
        library libx.so.1 "$(defining secret)" "$hiding"
        stops ./app secret
        lacks secret app
        says why 'libx.so.1 defines but keeps hidden'
    done
    strip libx.so.1
    lacks secret app
    does_not_say why hidden
}

test_a_host_that_does_not_export_it() {
    library plugin.so "$(using api)"
    compile app "$(defining api)" "$FIXTURES/opens.c"
    expect 1 ./app ./plugin.so
    lacks api --host=app plugin.so
    says why -rdynamic
}

test_a_library_of_the_tree_has_it() {
    library dist/libuser.so.1 "$(using helper)" && library dist/more/libhelper.so.1 "$(defining helper)"
    lacks helper dist
    says why dist/more/libhelper.so.1
    lacks helper dist/libuser.so.1
    does_not_say why libhelper
}

test_a_library_of_the_target_has_it() {
    make_root root
    library libuser.so.1 "$(using helper)"
    library root/opt/libaside.so.1 "$(defining helper)"
    compiler=$(for_machine riscv64-linux-gnu) library root/usr/lib/libforeign.so.1 "$(defining helper)"
    lacks helper --root=root libuser.so.1
    says why 'nothing defines'
    library root/usr/lib/libhelper.so.1 "$(defining helper)"
    lacks helper --root=root libuser.so.1
    says why usr/lib/libhelper.so.1
    library libuser.so.1 "$(using cos)" -fno-builtin
    lacks cos libuser.so.1
    says why libm.so.6
}

test_the_library_that_should_have_had_it() {
    library libx.so.1 "$(defining x_old x_new)" && library liby.so.1 "$(defining y_new)"
    program app "$(using x_new y_new)" liby.so.1 libx.so.1 "$HERE"
    library libx.so.1 "$(defining x_old)"
    stops ./app x_new
    lacks x_new app
    says why libx.so.1
    does_not_say why liby.so.1
    library libx.so.1 "$(defining old new)" VERSIONS='X_1 { *; };'
    program app "$(using new)" libx.so.1 "$HERE"
    library libx.so.1 "$(defining old)" VERSIONS='X_1 { *; };'
    lacks new@X_1 app
    says why 'libx.so.1 does not define'
}

test_the_first_hundred_symbols_are_looked_into() {
    library libx.so.1 "$(defining s{100..249})" -fvisibility=hidden
    library libuser.so "$(using s{100..249})" libx.so.1 "$HERE"
    exits 1 rows subject,message check libuser.so >why
    same 150 grep -c '' why
    same '100 s100 s199' awk '/keeps hidden/ { if (!n++) first = $1; last = $1 } END { print n, first, last }' why
}

test_an_option_names_a_path_that_the_root_lacks() {
    make_root root && program root/bin/app '' && library root/opt/libx.so ''
    expect 0 eltool needed --root=root --library-path='/opt:$ORIGIN/absent' --preload=/opt/libx.so root/bin/app
    same '' cat err
    expect 0 eltool check --root=root "--library-path=/opt:$PWD/root/opt" root/bin/app root/opt
    same 1 grep -c '' err
    says err "--library-path names $PWD/root/opt,"
    same '' cat out
    expect 0 eltool needed --root=root "--preload=$PWD/root/opt/libx.so" root/bin/app
    says err "--preload names $PWD/root/opt/libx.so,"
    expect 0 eltool needed --library-path=/absent root/bin/app
    same '' cat err
}

test_a_file_outside_the_root_that_the_root_has_too() {
    make_root root && program app ''
    expect 0 eltool needed --root=root "$PWD/app"
    same '' cat err
    install -D app "root$PWD/app"
    expect 0 eltool needed --root=root "$PWD/app"
    same 1 grep -c '' err
    says err "root$PWD/app"
    expect 0 eltool needed --root=root "$PWD/root$PWD/app"
    same '' cat err
    pack root root.tar
    expect 0 eltool check --root=root.tar "$PWD/app"
    says err "root.tar$PWD/app"
}

test_short_paths_under_a_relative_root() {
    local root
    make_root root && library root/usr/lib/libx.so.1 ''
    program root/bin/app '' +libx.so.1 && program root/bin/broken '' +libabsent.so.1
    for root in root root/; do
        expect 0 eltool needed --root=$root root/bin/app
        says out '=> root/usr/lib/libx.so.1'
        does_not_say out "$PWD"
        same '' awk '{ gsub(/[\200-\277]/, "") } length > 80' out
        expect 1 eltool needed --root=$root root/bin/broken
        says out ' root/usr/lib'
        does_not_say out "$PWD"
    done
    expect 0 eltool needed "--root=$PWD/root" root/bin/app
    says out "=> $PWD/root/usr/lib/libx.so.1"
}

test_no_heading_for_a_file_without_rows() {
    library tree/a.so '' -nostdlib && library tree/b.so 'int b;' -nostdlib && library tree/c.so '' -nostdlib
    library tree/d.so "int d; $(using d)" -nostdlib
    expect 0 eltool symbols --defined tree
    same 'tree/b.so:|tree/d.so:' grep '^tree/' out
    expect 0 eltool relocs --raw tree
    same tree/d.so: grep '^tree/' out
    expect 0 eltool symbols --defined tree/a.so tree/c.so
    same '' cat out
}

test_a_summary_ends_with_the_total() {
    library libb.so "$(defining b c)" -nostdlib
    library liba.so "$(using b c)" -nostdlib libb.so "$HERE"
    library libtop.so "$(using b) static void *self __attribute__((used)) = &self;" -nostdlib liba.so "$HERE"
    same 4 grep -c ' R_' <(readelf -rW libtop.so liba.so libb.so)
    expect 0 eltool relocs --summary libtop.so
    sed -n '/^total/,$p' out >total
    says total 'total of 3 objects relocations 4 lookups 3 dirty pages'
    does_not_say total .so
    expect 0 eltool relocs --summary --format=tsv libtop.so
    same 3 grep -c '' out
}

test_sarif_has_what_code_scanning_asks_for() {
    library libx.so "$(using one two)"
    sarif libx.so
    same true jq '.runs[0].tool.driver.rules | length > 0 and
        all(.shortDescription, .fullDescription, .help | .text | length > 0 and length <= 1024)' out
    same '1|1' jq '.runs[0].results[].locations[0].physicalLocation.region.startLine' out
    same true jq '[.runs[0].results[].locations[0].physicalLocation.region] |
        all(.startColumn >= 1 and .endLine >= .startLine and .endColumn >= .startColumn)' out
    same 2 jq '[.runs[0].results[].partialFingerprints.primaryLocationLineHash | strings] | unique | length' out
}

test_a_fingerprint_outlives_a_new_build() {
    local before
    library dist/libx.so "$(using one)"
    before=$(fingerprint one dist)
    assertContains "$before" primaryLocationLineHash
    library dist/libx.so "$(using another one) int more[99] = {1};" -O2
    library dist/liba.so "$(using first && defining one)"
    mkdir elsewhere && mv dist elsewhere && cd elsewhere || return
    assertEquals "$before" "$(fingerprint one dist)"
    mv dist/libx.so dist/liby.so
    assertNotEquals "$before" "$(fingerprint one dist)"
}

# SARIF 2.1.0, 3.11.5: a brace that is no placeholder is doubled, in messages only.
test_sarif_doubles_braces() {
    program app '' '+lib{0}.so'
    sarif app
    same 'lib{0}.so' jq -r '.runs[0].results[0].properties.subject' out
    jq -r '.runs[0].results[0].message.text' out >message
    says message 'lib{{0}}.so'
    same '[]' jq -c '[.. | .text? | strings | gsub("{{|}}"; "") | select(test("[{}]"))]' out
    expect 1 eltool check app
    says out 'lib{0}.so'
}

. shunit2
