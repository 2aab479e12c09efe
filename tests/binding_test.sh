#!/bin/bash
# Where glibc binds each symbol. Its own log judges each rule.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"
HERE=RPATH='$ORIGIN'
DEFINES='void f(void) {}'
CALLS='void f(void); void use(void) { f(); }'

test_the_first_definition_wins_even_if_weak() {
    library libweak.so "__attribute__((weak)) $DEFINES"
    library libown.so "$DEFINES void g(void) { f(); }"
    program app "$CALLS" libweak.so libown.so "$HERE"
    binds_alike 0 app
    same "$PWD/libweak.so winner|$PWD/libown.so shadowed" rows provider,status symbols --duplicates --match=f app
    library libpre.so "$DEFINES"
    preload=$PWD/libpre.so binds_alike 0 app
}

test_missing_and_weak_references() {
    library libx.so '__attribute__((weak)) void maybe(void); void gone(void);
        void g(void) { maybe(); gone(); }' -Wl,-u,never_used
    binds_alike 1 libx.so
    same 'gone missing|maybe weak' sort <(exits 1 rows symbol,status symbols --bindings --match='[gmn]*[ed]' libx.so)
}

test_symbolic_looks_in_itself_first() {
    library libfirst.so "$DEFINES"
    library libown.so "$DEFINES void g(void) { f(); }" -Wl,--audit=x
    overwrite libown.so "$(dynamic_offset libown.so AUDIT)" 8 16
    program app "$CALLS" libfirst.so libown.so "$HERE"
    binds_alike 0 app
}

test_protected_and_hidden_symbols_stay_home() {
    library libfirst.so 'void p(void) {} void h(void) {}'
    library libown.so 'void p(void) {} void h(void) {} void *a = p; void g(void) { p(); h(); }'
    program app '' libfirst.so libown.so "$HERE"
    overwrite libown.so $(($(symbol_offset libown.so p) + 5)) 1 3
    overwrite libown.so $(($(symbol_offset libown.so h) + 5)) 1 2
    binds_alike 0 app
}

test_one_name_can_have_two_providers() {
    library libf.so "$DEFINES int number = 1; int get(void) { return number; }"
    library libboth.so "$CALLS void *address = f;"
    program app 'void f(void); extern int number; long use(void) { return (long)f + number; }' \
        -fno-pie -no-pie libf.so libboth.so "$HERE"
    binds_alike 0 app
}

test_a_version_chooses_its_provider() {
    library libone.so "$DEFINES" VERSIONS='ONE { f; };'
    library libtwo.so "$DEFINES" VERSIONS='TWO { f; };'
    library libplain.so "$DEFINES"
    program app "$CALLS" +libone.so libtwo.so "$HERE"
    binds_alike 0 app
    preload=$PWD/libplain.so binds_alike 0 app
}

test_a_versioned_symbol_may_move() {
    library libold.so "$DEFINES" VERSIONS='V1 { f; };'
    program app "$CALLS" libold.so "$HERE"
    library libnew.so "$DEFINES" VERSIONS='V1 { f; };'
    library libold.so 'int rest;' libnew.so VERSIONS='V1 { rest; };'
    binds_alike 0 app
}

test_an_unversioned_reference_takes_the_first_version_or_the_only_visible_one() {
    library libv.so 'int a, b, c;'
    library liblast.so 'int a, b, c;'
    program app 'extern int a, b, c; int *use[] = {&a, &b, &c};' libv.so liblast.so "$HERE"
    library libv.so 'int old_a, b, old_c; __asm__(".symver old_a, a@V1; .symver old_c, c@V2");' \
        VERSIONS='V1 {}; V2 { b; };'
    binds_alike 0 app
}

test_a_library_that_lost_all_versions() {
    library libv.so "$DEFINES" VERSIONS='V1 { f; };'
    program app "$CALLS" libv.so "$HERE"
    library libv.so "$DEFINES" -nostdlib
    LD_BIND_NOW=1 ./app 2>/dev/null
    local status=$(($? != 0))
    expect $status eltool symbols --bindings app
    expect $status eltool needed app
}

test_the_first_lookup_of_a_unique_symbol_decides() {
    local source='__asm__(".data; .globl u; .type u, %gnu_unique_object; u: .long 0; .size u, 4; .text");
        extern int u; int *get(void) { return &u; }'
    library libinner.so "$source" VERSIONS='INNER { u; };'
    library libouter.so "$source" VERSIONS='OUTER { u; };' +libinner.so
    program app '' +libouter.so "$HERE"
    binds_alike 0 app
}

test_sysv_hash_tls_and_ifunc() {
    library liba.so "$CALLS __thread int t;" -Wl,--hash-style=sysv
    library libb.so 'static void real(void) {} static void *pick(void) { return real; }
        void f(void) __attribute__((ifunc("pick"))); __thread int t; int get(void) { return t; }' \
        -Wl,--hash-style=sysv
    program app '' liba.so libb.so "$HERE"
    without_sections liba.so
    binds_alike 0 app
}

test_lookup_is_dlsym() {
    library libv.so 'int old(void) { return 1; } int new(void) { return 2; } int gone(void) { return 3; }
        __asm__(".symver old, f@V1; .symver new, f@@V2; .symver gone, g@V1");' VERSIONS='V1 {}; V2 {};'
    program host @opener.c -rdynamic
    local query
    for query in f f@V1 f@V2 f@V3 g g@V1 host_function; do
        # shellcheck disable=SC2086 # the version is a further argument
        ./host ./libv.so ${query/@/ } >real
        expect $? eltool symbols --host=host --lookup=$query --format=tsv --columns=provider,value ./libv.so
        assertEquals "$query" "$(cat real)" "$(cat out)"
    done
}

test_a_large_cxx_program() {
    binds_alike 0 "$(realpath "$(command -v clang)")"
}

. shunit2
