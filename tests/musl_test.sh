#!/bin/bash
# musl's rules. Its own loader judges each.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"
compiler=musl-gcc

test_library_path_comes_first_and_runpath_is_inherited() {
    empty_libraries {env,lib}/liba.so lib/libleaf.so
    library lib/libmid.so '' +libleaf.so RUNPATH=/nowhere
    program app '' +liba.so +libmid.so RUNPATH='$ORIGIN/lib'
    library_path=$PWD/env loads_alike 0 app
}

test_paths_are_literal_but_for_origin() {
    empty_libraries libhere.so lib/libleaf.so env/libenv.so
    library lib/libmid.so '' +libleaf.so RUNPATH='$ORIGIN:$LIB'
    program app '' "+$PWD/lib/libmid.so" +libhere.so +libenv.so '+$ORIGIN/libhere.so' RUNPATH=':/x'
    library_path='$ORIGIN/env' loads_alike 1 app
}

test_no_soname_matches_and_libc_has_many_names() {
    library libalias.so '' SONAME=libtrue.so
    empty_libraries libtrue.so libm.so.6
    program app '' +libalias.so +libtrue.so +libm.so.6 +libpthread.so.0 RUNPATH='$ORIGIN'
    loads_alike 0 app
}

test_a_copy_of_libc_is_the_loader() {
    program app '' +libcopy.so RUNPATH='$ORIGIN'
    cp "$(interpreter_of app)" libcopy.so
    loads_alike 0 app
}

test_filters_are_ignored() {
    library libfilter.so '' -Wl,--filter=libabsent.so
    program app '' +libfilter.so RUNPATH='$ORIGIN'
    loads_alike 0 app
}

test_a_preload_does_not_see_the_programs_paths() {
    empty_libraries lib/libleaf.so
    library libpre.so '' +libleaf.so
    program app '' RUNPATH='$ORIGIN/lib'
    starts 0 app
    "$(interpreter_of app)" --preload "$PWD/libpre.so" ./app 2>/dev/null
    assertNotEquals 0 $?
    expect 1 eltool needed --preload="$PWD/libpre.so" app
}

test_another_class_ends_the_search() {
    on_x86_64 || return 0
    narrow_library narrow/libx.so
    empty_libraries good/libx.so
    program app '' +libx.so RUNPATH='$ORIGIN/narrow:$ORIGIN/good'
    aborts app 'is 32-bit'
}

test_the_path_file_is_beside_the_loader() {
    program app ''
    local loader
    loader=$(interpreter_of app)
    install -D "$loader" "prefix$loader"
    empty_libraries listed/libx.so
    mkdir prefix/etc && printf '/nowhere\n%s\n' "$PWD/listed" >"prefix/etc/$(basename "$loader" .so.1).path"
    program app '' +libx.so "-Wl,--dynamic-linker=$PWD/prefix$loader"
    loads_alike 0 app
}

test_a_library_is_known_by_its_libc() {
    library libx.so '' -lc
    assertContains "$(rows path,found_by needed libx.so)" 'ld-musl'
}

test_versions_are_ignored_and_hidden_ones_never_match() {
    library libv.so 'int f(void) { return 2; }' VERSIONS='V1 {}; V2 { f; };'
    program app 'int f(void); int main(void) { return f(); }' libv.so +liblast.so RUNPATH='$ORIGIN'
    library libv.so 'int old(void) { return 2; } __asm__(".symver old, f@V2");' VERSIONS='V2 {};'
    library liblast.so 'int f(void) { return 7; }' VERSIONS='OTHER { f; };'
    expect 7 ./app
    same "$PWD/liblast.so" rows provider symbols --bindings --match=f app
}

test_the_plan_is_what_musl_writes() {
    library libwitness.so @witness.c
    library liball.so @every_relocation.c
    library libsecond.so '__thread int t __attribute__((tls_model("initial-exec"))); int f(void) { return t; }'
    program app '__thread char own[5] = {1};' +libwitness.so +liball.so +libsecond.so RUNPATH='$ORIGIN'
    checkable_plan app >plan
    same 'many the same, 0 different' ./app <plan
}

test_dlopen_has_no_static_tls() {
    program host @opener.c
    library plugin.so '__thread char t; char *f(void) { return &t; }' -ftls-model=initial-exec
    expect 1 ./host ./plugin.so
    expect 1 eltool needed --host=host plugin.so
    says out 'musl has none'
}

test_indirect_functions_are_refused() {
    library libx.so 'static void real(void) {} static void *pick(void) { return real; }
        static void f(void) __attribute__((ifunc("pick"))); void g(void) { f(); }'
    program app '' +libx.so RUNPATH='$ORIGIN'
    aborts app IFUNC
}

test_a_target_without_musl_has_no_libc_for_it() {
    make_root root
    compiler='gcc -nostdlib' library libx.so '' +libc.musl-x86_64.so.1
    expect 1 eltool needed --root=root libx.so
    says out 'name a system with musl'
}

. shunit2
