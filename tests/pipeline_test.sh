#!/bin/bash
# check, roles, requires, bundle and the library share one way from operands to answers.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"
HERE=RUNPATH='$ORIGIN'

# library_finds STATUS 'RULE SUBJECT|...' WORD...: through fixtures/api/checks.c.
library_finds() {
    [ -x host ] || with_library host "$FIXTURES/api/checks.c"
    expect "$1" ./host "${@:3}"
    assertEquals "findings of ${*:3}" "${2//|/$'\n'}" "$(cat out)"
}

# A root with the program /bin/app, and /data as an absolute link to /kept.
root_with_a_link() {
    make_root root
    mkdir root/kept && ln -s /kept root/data
    program root/bin/app '' +libgone.so
}

test_a_host_that_is_found_gives_the_findings_of_one_that_is_named() {
    local findings='duplicate-symbol twice|missing-symbol newer|unused-library libidle.so'
    opening_program dist/app "$(defining api twice)"
    library dist/libidle.so "$(defining idle)"
    library dist/plugin.so "$(defining twice && using api newer) void call(void) { twice(); }" +libidle.so "$HERE"
    expect 1 dist/app dist/plugin.so
    finds 1 "$findings" --enable=hygiene --host=dist/app dist/plugin.so
    finds 1 "$findings" --enable=hygiene dist
}

test_a_plugin_s_entry_may_have_the_name_of_a_symbol_of_its_host() {
    opening_program dist/app "int modules; $(defining api)"
    library dist/plugin.so "int modules; $(using api)"
    passes --enable=hygiene dist
    passes --enable=hygiene --host=dist/app dist/plugin.so
}

test_a_library_that_repeats_a_symbol_of_the_host_is_blamed_once() {
    opening_program dist/app "$(defining api twice)"
    library dist/libshared.so "$(defining twice shared && using api) void call(void) { twice(); }"
    library dist/plugin.so "$(using api shared)" +libshared.so "$HERE"
    same 'dist/libshared.so twice' rows file,subject check --enable=hygiene dist
    same 'dist/libshared.so twice' rows file,subject check --enable=hygiene --host=dist/app dist
}

test_a_module_of_a_server_may_embed_python() {
    opening_program dist/postgres "$(defining PostmasterMain palloc)"
    library dist/plpython3.so "$(defining Pg_magic_func PyInit_plpy && using palloc)"
    expect 0 dist/postgres dist/plpython3.so
    passes dist
}

test_debs_of_one_folder_are_installed_together_first() {
    library old/usr/lib/libx.so.1 '' && library new/usr/lib/libx.so.1 'int x;'
    program app/usr/bin/app "$(using x)" new/usr/lib/libx.so.1
    mkdir v1 v2 && pack old v1/libx.deb && pack new v2/libx.deb && declares='Depends: test-libx' pack app v2/app.deb
    passes v1 v2
    passes v2/app.deb v1/libx.deb v2/libx.deb
    finds 1 'missing-symbol x' v2/app.deb v1/libx.deb
}

test_an_empty_list_of_files_is_no_tree_that_has_lost_them() {
    library old/libx.so 'int x;'
    refuses 'no ELF' eltool check --files-from=/dev/null --baseline=old
    same '' cat out
}

test_the_findings_do_not_depend_on_threads_or_on_the_order_of_operands() {
    local jobs
    troubled_product dist
    expect 1 eltool check -j1 --format=tsv dist && mv out expected
    says expected absent_9
    for jobs in 2 7; do
        expect 1 eltool check -j$jobs --format=tsv dist/{wheel,old,new,lib,bin}
        same '' cmp expected out
    done
}

test_the_library_takes_a_folder_and_its_files_alike() {
    opening_program dist/app "$(defining api)"
    library dist/plugin.so "$(using api newer)"
    library_finds 1 'missing-symbol newer' dist
    library_finds 1 'missing-symbol newer' dist/plugin.so dist/app
    library_finds 1 'missing-symbol api|missing-symbol newer' dist/plugin.so
}

test_files_of_one_tree_may_have_different_hosts() {
    opening_program host-a "$(defining a)" && opening_program host-b "$(defining b)"
    library dist/a.so "int x; $(using a)" && library dist/b.so "int y; $(using b)" && cp -r dist old
    library_finds 0 '' =old @host-a dist/a.so @host-b dist/b.so
    library_finds 1 'missing-symbol b' =old @host-a dist/a.so dist/b.so
}

test_a_file_that_is_replaced_before_it_is_judged_does_not_pass() {
    program broken '' +libgone.so && program sound '' && cp broken file
    library_finds 2 '' file '!rm file && cp sound file' file
    says err 'finish: file: has changed'
}

test_the_library_holds_a_wheel_to_its_tag() {
    local wheel
    wheel=w-1-py3-none-manylinux_2_17_$(uname -m).whl
    library tree/w/core.so 'int getrandom(void); int f(void) { return getrandom(); }'
    pack tree "$wheel"
    library_finds 1 'version-ceiling getrandom@GLIBC_2.25' "$wheel"
}

test_the_library_takes_an_image_for_its_root() {
    make_root tree
    program tree/bin/app '' +libm.so.6
    tar_of tree >layer.tar && oci_layout image 'Cmd: ["/bin/app"]' layer.tar
    library_finds 1 'missing-library libm.so.6' image
}

test_the_library_installs_debs_together() {
    library libx/usr/lib/libx.so.1 'int x;'
    program app/usr/bin/app "$(using x)" libx/usr/lib/libx.so.1
    declares='Depends: test-libx' pack app app.deb && pack libx libx.deb
    library_finds 0 '' app.deb libx.deb
    library libx/usr/lib/libx.so.1 '' && pack libx libx.deb
    library_finds 1 'missing-symbol x' app.deb libx.deb
}

test_the_library_has_policies_causes_and_waivers() {
    program dist/one '' +libgone.so +libcuda.so.1 && cp dist/{one,two}
    echo 'provided = libcuda.so.1' >policy
    library_finds 1 'missing-library libgone.so|missing-library libgone.so' +policy dist
    says err 'a cause of 2 findings in 2 files'
    grep ^waive err >>policy
    library_finds 0 '' +policy dist
}

test_the_library_fails_for_each_bad_input_and_judges_the_rest() {
    program app '' +libgone.so && echo text >notes
    library_finds 2 'missing-library libgone.so' absent notes app
    says err 'check: absent: '
    says err 'check: notes: '
    does_not_say err finish
    library_finds 2 '' =absent app
    says err 'finish: absent: '
}

test_a_path_in_an_option_stays_in_the_root() {
    root_with_a_link
    echo 'provided=libgone.so' >root/kept/policy
    passes --root=root --policy=root/data/policy root/bin/app
    echo root/bin/app >root/kept/list
    finds 1 'missing-library libgone.so' --root=root --files-from=root/data/list
    empty_libraries root/kept/extra/lib/libgone.so
    passes --root=root --overlay=root/data/extra root/bin/app
}

test_a_baseline_stays_in_the_root() {
    local baseline
    root_with_a_link
    library root/kept/libx.so 'int old;' && library root/lib/libx.so ''
    eltool symbols --defined --format=tsv root/kept/libx.so >root/kept/listing
    for baseline in libx.so listing; do
        finds 1 'exports old' --root=root --baseline=root/data/$baseline root/lib/libx.so
    done
    # This machine has the file, and the root does not.
    library outside/libx.so '' && ln -s "$PWD/outside" root/out
    refuses 'No such file' eltool check --root=root --baseline=root/out/libx.so root/lib/libx.so
}

test_what_is_written_stays_in_the_root() {
    root_with_a_link
    expect 0 eltool check --root=root --write-waivers=root/data/waivers root/bin/app
    says root/kept/waivers 'waive missing-library'
    program root/bin/sound ''
    expect 0 eltool bundle --root=root root/bin/sound -o root/data/bundle
    same '' cmp root/bin/sound root/kept/bundle/bin/sound
}

test_a_long_listing_in_a_package_is_read_whole() {
    library old/libx.so "$(defining symbol_{1..100})" && library libx.so "$(defining symbol_{1..98})"
    mkdir tree && eltool symbols --defined --format=tsv old >tree/listing && pack tree p.tar
    finds 1 'exports symbol_100|exports symbol_99' --baseline=p.tar/listing libx.so
}

test_requires_lists_a_shipped_library_that_the_loader_would_not_find() {
    empty_libraries dist/lib/lib{near,far}.so
    library dist/lib/libinner.so '' +libnear.so
    mkdir dist/elsewhere && mv dist/lib/libfar.so dist/elsewhere
    program dist/app '' +libinner.so +libfar.so RPATH='$ORIGIN/lib'
    expect 127 dist/app
    says err libfar.so
    expect 0 eltool requires --format=tsv --columns=kind,value dist
    same 'libc.so.6|libfar.so' awk '$1 == "library" { print $2 }' out
}

test_requires_takes_each_wheel_of_a_folder_by_itself() {
    library a/a.so '' +liba.so.1 -nostdlib && library b/b.so '' +libb.so.1 -nostdlib
    mkdir dist && pack a dist/a.whl && pack b dist/b.whl
    expect 0 eltool requires --format=tsv dist
    same 'dist/a.whl liba.so.1|dist/b.whl libb.so.1' awk '$2 == "library" { print $1, $3 }' out
}

test_requires_gives_the_other_packages_beside_a_damaged_one() {
    library a/a.so '' +liba.so.1 -nostdlib && library b/b.so '' +libb.so.1 -nostdlib
    mkdir dist && pack a dist/a.deb && pack b dist/b.deb && head -c 200 dist/a.deb >dist/a0.deb
    refuses a0.deb eltool requires --format=tsv dist
    same 'dist/a.deb liba.so.1|dist/b.deb libb.so.1' awk '$2 == "library" { print $1, $3 }' out
}

test_requires_does_not_depend_on_what_this_machine_has() {
    local compiler=gcc tree
    library dist/lib/libm.so.6 '' -nostdlib && library dist/lib/libuser.so.1 '' +libm.so.6 -nostdlib
    library dist/top.so '' +libuser.so.1 RPATH='$ORIGIN/lib' -nostdlib
    compiler=$(for_machine aarch64-linux-gnu)
    library deb/usr/lib/aarch64-linux-gnu/liba.so.1 '' +libb.so.1
    library deb/usr/local/lib/libb.so.1 '' && pack deb p.deb
    compiler=$(for_machine riscv32-linux-gnu)
    library unmodelled/a.so '' +libb.so.1 "$HERE" && library unmodelled/libb.so.1 ''
    for tree in dist p.deb unmodelled; do
        expect 0 eltool requires --format=tsv --columns=kind $tree
        says out machine
        does_not_say out library
    done
}

test_bundle_gives_a_library_without_evidence_the_program_that_suits_it() {
    library lib/libdep.so.1 ''
    opening_program first '' && opening_program second '' RPATH="$PWD/lib"
    library plugins/p.so '' +libdep.so.1
    expect 1 ./first plugins/p.so
    expect 0 ./second plugins/p.so
    expect 0 eltool bundle --dry-run first second --add=plugins/p.so
    says out libdep.so.1
}

test_bundle_takes_added_libraries_to_be_open() {
    opening_program app ''
    library plugins/libcore.so.1 '' && library plugins/libp.so '' +libcore.so.1 +libm.so.6
    expect 0 ./app plugins/libcore.so.1 plugins/libp.so
    expect 0 eltool bundle --dry-run app --add=plugins
    same '' cat err
    says out libm.so.6
}

test_bundle_warns_of_libraries_that_need_each_other_and_cannot_load() {
    opening_program app ''
    library plugins/liba.so '' +libb.so +libgone.so "$HERE" && library plugins/libb.so '' +liba.so "$HERE"
    expect 0 eltool bundle --dry-run app --add=plugins
    says err libgone.so
}

test_bundle_knows_the_hosts_that_check_knows() {
    library lib/libhost.so.1 "$(defining api && calling_dlopen load x)"
    program first '' && program app '' +libhost.so.1 RUNPATH="$PWD/lib"
    library plugins/base.so "$(defining base && using api)"
    library plugins/user.so "$(using api base)"
    passes first app lib plugins
    expect 0 eltool bundle --dry-run first app --add=plugins
    same '' cat err
}

test_a_file_that_shrinks_is_not_judged() {
    library libcut.so @cutting_reads.c
    library libx.so "char large[1 << 20] = {1}; $(using absent)"
    expect 2 env LD_PRELOAD=./libcut.so "$PLAIN" check libx.so
    says err libx.so
    same '' cat out
}

# Each takes 4 MB of the scratch file, which is limited to 40.
test_wheels_are_held_one_at_a_time() {
    local i
    library tree/w.so 'char large[4 << 20] = {1};' && pack tree w.whl && mkdir dist
    for i in {1..30}; do cp w.whl "dist/w$i.whl"; done
    expect 0 prlimit --fsize=40000000 "$PLAIN" check dist
}

. shunit2
