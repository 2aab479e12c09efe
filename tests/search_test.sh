#!/bin/bash
# glibc's search, one rule a test. The real loader judges each.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

test_a_level_loads_before_the_next() {
    empty_libraries far/libx.so near/libx.so
    library libdeep.so '' +libx.so RUNPATH='$ORIGIN/far'
    library libfirst.so '' +libdeep.so RUNPATH='$ORIGIN'
    library libsecond.so '' +libx.so RUNPATH='$ORIGIN/near'
    program app '' +libfirst.so +libsecond.so RUNPATH='$ORIGIN'
    loads_alike 0 app
}

test_each_list_is_named_and_in_its_place() {
    empty_libraries {r,e}/liba.so {e,u}/libb.so u/libc1.so u/libm.so.6 d/libd.so pre/libp.so
    library r/libmid.so '' +libb.so +libc1.so RUNPATH="$PWD/u"
    program app '' +liba.so +libmid.so "+$PWD/d/libd.so" RPATH="$PWD/r"
    local library_path=$PWD/e preload=$PWD/pre/libp.so
    loads_alike 0 app
    same 'preload|rpath|rpath|direct|cache|library-path|runpath|interpreter' \
        predicted needed --columns=found_by app
}

test_rpath_is_inherited_and_runpath_is_not() {
    empty_libraries lib/libleaf.so
    library lib/libmid.so '' +libleaf.so +libm.so.6
    program old '' +libmid.so RPATH='$ORIGIN/lib'
    program new '' +libmid.so RUNPATH='$ORIGIN/lib'
    loads_alike 0 old
    loads_alike 1 new
}

test_runpath_hides_rpath_from_its_owner_only() {
    empty_libraries lib/libhidden.so lib/libseen.so
    library own/libbelow.so '' +libseen.so
    library lib/libmid.so '' +libhidden.so +libbelow.so RUNPATH='$ORIGIN/../own'
    program app '' +libmid.so RPATH='$ORIGIN/lib'
    loads_alike 1 app
}

test_runpath_voids_the_same_objects_rpath() {
    empty_libraries old/libleaf.so
    library new/libmid.so '' +libleaf.so
    program app '' +libmid.so RUNPATH="$PWD/new" "-Wl,--audit=$PWD/old"
    overwrite app "$(dynamic_offset app AUDIT)" 8 15
    loads_alike 1 app
}

test_loaded_libraries_match_by_name_soname_and_inode() {
    library lib/libnameless.so '' SONAME=
    library lib/libalias.so '' SONAME=libtrue.so
    library lib/libuser.so '' +libnameless.so +libtrue.so
    ln lib/libalias.so lib/libhard.so
    cp lib/libalias.so lib/libcopy.so
    program app '' +lib{nameless,alias,user,hard,copy}.so RUNPATH='$ORIGIN/lib'
    loads_alike 0 app
}

test_a_name_can_be_missing_first_and_found_later() {
    empty_libraries other/libx.so
    library libfails.so '' +libx.so
    library libfinds.so '' +libx.so RUNPATH='$ORIGIN/other'
    program app '' +libfails.so +libfinds.so RUNPATH='$ORIGIN'
    loads_alike 1 app
    says err 'too late'
}

test_a_cycle_loads_each_once() {
    library liba.so '' +libb.so RUNPATH='$ORIGIN'
    library libb.so '' +liba.so +libb.so
    loads_alike 0 liba.so
}

test_origin_follows_a_programs_link_but_not_a_librarys() {
    empty_libraries {real,links}/libleaf.so
    library real/libmid.so '' +libleaf.so RUNPATH='$ORIGIN'
    program real/app '' +libmid.so RUNPATH='$ORIGIN/../links'
    mkdir -p far/away
    ln -s ../real/libmid.so links/
    ln -s ../../real/app far/away/
    loads_alike 0 far/away/app
}

test_dot_dot_goes_through_links() {
    empty_libraries deep/lib/libleaf.so lib/libleaf.so
    library deep/sub/libmid.so '' +libleaf.so RUNPATH='$ORIGIN/../lib'
    ln -s deep/sub short
    program app '' +libmid.so RUNPATH='$ORIGIN/short'
    loads_alike 0 app
}

test_tokens() {
    local folder
    for folder in lib lib64 "lib/$(gcc -dumpmachine)"; do empty_libraries "t/$folder/liba.so"; done
    for folder in haswell "$(uname -m)"; do empty_libraries "t/$folder/libb.so"; done
    empty_libraries '$ORIGINS/libc1.so' sub/libd.so
    program app '' +liba.so +libb.so +libc1.so '+${ORIGIN}/sub/libd.so' \
        RUNPATH='$ORIGIN/t/$LIB:${ORIGIN}/t/$PLATFORM:$ORIGINS'
    loads_alike 0 app
}

test_library_path_syntax() {
    empty_libraries a/liba.so bin/b/libb.so libhere.so
    program bin/app '' +liba.so +libb.so +libhere.so
    library_path='a;$ORIGIN/b:' loads_alike 0 bin/app
    library_path='' loads_alike 1 bin/app
    LD_LIBRARY_PATH='a:bin/b:.' expect 0 eltool needed bin/app
}

test_capability_subfolders_come_first() {
    empty_libraries lib/{.,glibc-hwcaps/x86-64-v{2,3,4,9}}/liba.so lib/{.,tls,x86_64,tls/x86_64}/libb.so
    program app '' +liba.so +libb.so RUNPATH='$ORIGIN/lib'
    loads_alike 0 app
}

test_cpu_chooses_the_subfolder_and_the_platform() {
    on_x86_64 || return 0
    empty_libraries lib/{.,glibc-hwcaps/x86-64-v{2,4}}/liba.so p/{x86_64,haswell}/libb.so
    program app '' +liba.so +libb.so RUNPATH='$ORIGIN/lib:$ORIGIN/p/$PLATFORM'
    chosen() { rows path needed --cpu="$1" app | grep -o "^$PWD.*" | sed "s|$PWD/||"; }
    same 'lib/liba.so|p/x86_64/libb.so' chosen x86-64
    same 'lib/glibc-hwcaps/x86-64-v2/liba.so|p/haswell/libb.so' chosen x86-64-v3
    same 'lib/glibc-hwcaps/x86-64-v4/liba.so|p/x86_64/libb.so' chosen x86-64-v4,x86_64
    refuses "unknown processor level 'pentium'" eltool needed --cpu=pentium app
}

test_a_level_that_the_processor_lacks_stops_the_start() {
    on_x86_64 || return 0
    program app '' -Wl,-z,x86-64-v3
    expect 0 eltool needed --cpu=x86-64-v3 app
    expect 1 eltool needed --cpu=x86-64-v2 app
    says out 'needs an x86-64-v3 processor'
}

test_other_classes_and_machines_are_passed_over() {
    on_x86_64 || return 0
    narrow_library narrow/libx.so
    foreign_library arm/libx.so
    empty_libraries good/libx.so
    program app '' +libx.so RUNPATH='$ORIGIN/narrow:$ORIGIN/arm:$ORIGIN/good'
    loads_alike 0 app
    rm good/libx.so
    loads_alike 1 app
    says err 'narrow/libx.so is 32-bit'
}

test_other_files_under_the_name_are_fatal() {
    empty_libraries good/libx.so
    program app '' +libx.so RUNPATH='$ORIGIN/bad:$ORIGIN/good'
    mkdir -p bad/libx.so
    aborts app 'is a folder'
    rmdir bad/libx.so && : >bad/libx.so
    aborts app 'is empty'
    printf '/* %080d */ GROUP ( libx.so.1 )' 0 >bad/libx.so
    aborts app 'is a linker script'
    program bad/libx.so '' -pie -fPIE
    aborts app 'is a program'
    objcopy --only-keep-debug good/libx.so bad/libx.so
    aborts app 'only debug information'
    cp good/libx.so bad/ && overwrite bad/libx.so 7 1 9
    aborts app 'another operating system'
    cp good/libx.so bad/ && overwrite bad/libx.so $(($(segment_offset good/libx.so LOAD) + 8)) 1 8
    aborts app 'do not agree within a page'
}

test_a_link_loop_abandons_its_list() {
    empty_libraries second/lib{a,b}.so last/lib{a,b}.so
    mkdir first && ln -s nowhere first/liba.so && ln -s libb.so first/libb.so
    program app '' +liba.so +libb.so RUNPATH='$ORIGIN/last'
    library_path=$PWD/first:$PWD/second loads_alike 0 app
}

test_nodefaultlib_hides_the_system() {
    library libmid.so '' +libm.so.6 -Wl,-z,nodefaultlib
    program app '' +libmid.so RUNPATH='$ORIGIN'
    loads_alike 1 app
    says err nodefaultlib
}

test_filters_go_before_their_filter() {
    empty_libraries libreal.so liblate.so libdeep.so
    library libextra.so '' +libdeep.so
    library libfilter.so '' -Wl,--filter=libreal.so
    library libaux.so '' -Wl,-f,libextra.so,-f,liblate.so,-f,libabsent.so
    program app '' +libfilter.so +libaux.so +liblate.so RPATH='$ORIGIN'
    loads_alike 0 app
    rm libreal.so
    aborts app 'needs libreal.so'
}

test_preloads_come_first_and_may_fail() {
    empty_libraries lib/lib{a,bare}.so
    library libpre.so '' +libm.so.6
    echo 'not a library, and longer than the header of one, which is 64 bytes' >bad.so
    program app '' +liba.so RUNPATH='$ORIGIN/lib'
    preload='./libpre.so absent.so:libbare.so ./bad.so' loads_alike 0 app
    says err 'starts without the preloaded library absent.so'
}

test_a_missing_version_stops_the_start() {
    library libv.so 'int f, g;' VERSIONS='V_1 { f; }; V_2 { g; };'
    program app 'extern int f, g; int *use[] = {&f, &g};' libv.so RUNPATH='$ORIGIN'
    library libv.so 'int f, g;' VERSIONS='V_1 { f; g; };'
    aborts app 'needs version V_2 for g, but'
    says err 'stops at V_1'
    patchelf --remove-needed libv.so app
    aborts app 'needs versions from libv.so'
}

test_relr_must_ask_for_its_version() {
    program app 'static int x; int *p[] = {&x, &x, &x};' -fuse-ld=lld -Wl,--pack-dyn-relocs=relr
    aborts app DT_RELR
}

test_a_missing_interpreter() {
    program app '' -Wl,--dynamic-linker=/nowhere/ld.so
    aborts app 'needs the interpreter /nowhere/ld.so'
}

test_edited_and_unusual_files() {
    empty_libraries 'my libs é/lib 名.so'
    library libbare.so '' -fuse-ld=lld '+lib 名.so' RUNPATH='$ORIGIN/my libs é'
    program app '' -no-pie
    patchelf --add-needed libbare.so app && patchelf --set-rpath '$ORIGIN' app
    without_sections libbare.so
    loads_alike 0 app
}

test_system_programs() {
    local name
    for name in bash ls clang jq; do lists_alike 0 "$(command -v $name)"; done
}

. shunit2
