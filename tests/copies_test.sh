#!/bin/bash
# Private copies of a library. Where dlopen can do the same thing, it is the judge.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

STATE='int global = 5; __thread int mine = 7; static __thread char cleared[64] __attribute__((aligned(64)));
    int add(long n) { global += n; mine += n; return (long)cleared % 64 + cleared[9]++; }'
SAY='#include <stdio.h>
    #include <stdlib.h>
    #define SAY(when, ...) __attribute__((when(__VA_ARGS__))) static void when##__VA_ARGS__(void) { puts(__FILE_NAME__ #when #__VA_ARGS__); }'

cxx_library() {
    compiler='g++ -x c++' library "$1" "$2" -x none "${@:3}"
}

test_a_hundred_copies_share_no_state() {
    on_x86_64 || return 0
    local dialect
    for dialect in gnu gnu2; do
        library state.so "$STATE" -O2 -mtls-dialect=$dialect
        host @copies/hundred.c
    done
}

test_a_copy_keeps_its_state_beside_the_systems_own() {
    on_x86_64 || return 0
    library state.so "$STATE"
    host @copies/beside_dlopen.c
}

test_a_descriptor_keeps_every_register() {
    on_x86_64 || return 0
    library sum.so '__thread double bias[1000] = {1};
        double sum(long a, long b, long c, long d, long e, long f, double x, double y)
        { return bias[a] * x + y * (a + b + c + d + e + f); }' -O2 -mtls-dialect=gnu2
    host @copies/descriptor.c
}

test_the_tls_of_shared_libraries_is_shared() {
    on_x86_64 || return 0
    local option
    library libearly.so '__thread int pad = 1, early = 2;'
    library liblate.so '__thread int pad2 = 1, late = 3;'
    for option in -mtls-dialect=gnu -mtls-dialect=gnu2 -ftls-model=initial-exec; do
        library user.so 'extern __thread int early __attribute__((used)); int *get_early(void) { return &early; }
            extern __thread int late __attribute__((tls_model("global-dynamic"))); int *get_late(void) { return &late; }' \
            $option ./libearly.so ./liblate.so RUNPATH='$ORIGIN'
        host @copies/shared_tls.c ./libearly.so -Wl,-rpath,"$PWD"
    done
}

test_thread_local_objects_are_destroyed() {
    on_x86_64 || return 0
    cxx_library local.so @copies/named_objects.cc
    host @copies/thread_objects.c
    same 'left|unloader|stayed|global' cat out
}

test_a_copy_that_is_ahead_keeps_its_thread_local_objects() {
    on_x86_64 || return 0
    cxx_library libbelow.so '#include <cstdio>
        struct Loud { ~Loud() { std::puts("destroyed"); } }; thread_local Loud local;
        extern "C" int touch(void) { return !&local + std::puts("used"); }'
    library user.so 'int touch(void); int ask(void) { return touch(); }' ./libbelow.so
    host @copies/objects_ahead.c
    same 'used|used|destroyed' cat out
}

test_thread_keys_end_with_their_copy() {
    on_x86_64 || return 0
    cxx_library keyed.so @copies/keyed.cc
    host @copies/thread_keys.c
    same 'local|key|local' uniq out
    # The system's loader makes the TLS blocks of a copy that is announced to gdb.
    expect 0 env ELTOOL_DEBUG_COPIES=1 ./host
    same 'local|key|local' uniq out
}

test_a_library_that_must_stay_does() {
    on_x86_64 || return 0
    library stays.so "$SAY"$'\n SAY(destructor, 200)' -Wl,-z,nodelete
    host 'int main(void) { dlclose(dlopen("./stays.so", RTLD_NOW)); printf("%d\n", !!mapped("stays.so")); }'
    mv out real
    host 'int main(void) { eltool_copy_unload(load("stays.so", NULL)); printf("%d\n", !!mapped("stays.so")); }'
    same "$(cat real)" cat out
    assertContains "$(readelf -d "$BUILD/libeltool.so")" NODELETE
}

test_copies_work_around_a_fork() {
    on_x86_64 || return 0
    library state.so "$STATE"
    plain_host @copies/fork.c
}

test_constructors_and_destructors_run_as_under_dlopen() {
    on_x86_64 || return 0
    library libbelow.so "$SAY"$'\n SAY(constructor, 300) SAY(destructor, 300)'
    library order.so "$SAY"'
        SAY(constructor, 202) SAY(constructor, 201) SAY(destructor, 201) SAY(destructor, 202)
        void last(void) { puts("fini"); } void leave(void) { puts("atexit"); }
        void first(int argc, char **argv, char **envp) { printf("%d %s %d\n", argc, *argv, !!*envp); atexit(leave); }' \
        -Wl,-init=first,-fini=last ./libbelow.so RUNPATH='$ORIGIN'
    host 'int main(void) { void *h = dlopen("./order.so", RTLD_NOW); puts("in"); dlclose(h); puts("out"); }'
    says out '1 ./host 1'
    mv out real
    host 'int main(void) { void *c = load("order.so", NULL); puts("in"); eltool_copy_unload(c); puts("out"); }'
    same "$(cat real)" cat out
    host 'int main(void) { dlopen("./order.so", RTLD_NOW); puts("in"); }'
    mv out real
    host 'int main(void) { load("order.so", NULL); puts("in"); }'
    same "$(cat real)" cat out
}

test_versions_bind_as_they_were_linked() {
    on_x86_64 || return 0
    library libv.so 'int f(void) { return 0; }'
    library bare.so 'int f(void); int ask(void) { return f(); }' ./libv.so RUNPATH='$ORIGIN'
    library libv.so 'int f1(void) { return 1; } int f2(void) { return 2; }
        __asm__(".symver f1, f@V1; .symver f2, f@@V2");' VERSIONS='V1 { f; }; V2 { f; } V1;'
    library old.so 'int f(void); __asm__(".symver f, f@V1"); int ask(void) { return f(); }' ./libv.so RUNPATH='$ORIGIN'
    library new.so 'int f(void); int ask(void) { return f(); }' ./libv.so RUNPATH='$ORIGIN'
    host @copies/versions.c
}

test_resolvers_packed_relocations_and_relro() {
    on_x86_64 || return 0
    library mixed.so @copies/mixed.c -Wl,-z,pack-relative-relocs,-z,relro,-z,now,-z,max-page-size=0x200000
    assertContains "$(readelf -d mixed.so)" RELR
    host @copies/mappings.c
}

test_a_missing_symbol_is_an_error_unless_it_is_weak() {
    on_x86_64 || return 0
    library weak.so 'int absent(void) __attribute__((weak)); int ask(void) { return !absent && puts(""); }' -include stdio.h
    host @copies/missing_symbols.c
}

test_copies_ahead_and_overrides() {
    on_x86_64 || return 0
    library hidden/libstate.so "$STATE"
    library user.so 'extern int global; extern __thread int mine; int add(long), from_host(void);
        int own(void) { return 1; } int ask(long n) { add(n); return global * 100 + mine; }
        int both(void) { return own() * 10 + from_host(); }' hidden/libstate.so
    host @copies/overrides.c -rdynamic
}

test_dependencies_are_found_by_the_search_and_shared() {
    on_x86_64 || return 0
    library far/libdeep.so 'int count;'
    library near/libmiddle.so 'extern int count; int next(void) { return ++count; }' far/libdeep.so
    library top.so 'int next(void); int ask(void) { return next(); }' near/libmiddle.so RUNPATH='$ORIGIN/near'
    host @copies/shared_dependencies.c
}

test_dependencies_that_only_load_together() {
    on_x86_64 || return 0
    library far/libdeep.so 'int deep(void) { return 1; }' SONAME=
    library far/libleft.so 'int deep(void), right(void); int left(void) { return deep() + right(); }' -Lfar -ldeep
    library far/libright.so 'int right(void) { return 2; }'
    library far/libbroken.so 'int absent(void); int broken(void) { return absent(); }'
    library top.so 'int left(void); int ask(void) { return left(); }' -Lfar -lleft -lright RPATH='$ORIGIN/far'
    library bad.so '' -Lfar -lleft -lbroken -lright RPATH='$ORIGIN/far'
    host @copies/joint_dependencies.c
}

test_what_cannot_work_is_refused_before_any_code_runs() {
    on_x86_64 || return 0
    local loud=$SAY$'\n SAY(constructor, 200)\n'
    library libloud.so "$loud"
    library text.so "$loud"'int v; __asm__(".text; .quad v");' -Wl,-z,notext
    library rwx.so "$loud"'__asm__(".section .both, \"awx\"; nop");' -Wl,--no-warn-rwx-segments
    library stack.so "$loud" -Wl,-z,execstack
    library closed.so "$loud" -Wl,-z,nodlopen
    library orphan.so "$loud" ./libloud.so +libabsent.so RUNPATH='$ORIGIN'
    library lacking.so "$loud int absent(void); int f(void) { return absent(); }"
    foreign_library foreign.so
    cxx_library endless.so 'void *__dso_handle; void f() { throw 1; }' -nostartfiles
    host @copies/refusals.c -- "$LOADER"
    same '' cat out
}

test_no_page_is_ever_writable_and_executable() {
    on_x86_64 || return 0
    library state.so "$STATE"'static int __attribute__((noinline)) inner(void) { return 1; } int outer(void) { return inner(); }'
    host @copies/watched_rights.c -Wl,--wrap=mmap64,--wrap=mprotect
}

test_zlib_round_trips_data() {
    on_x86_64 || return 0
    host @copies/zlib.c -- "$(gcc -print-file-name=libz.so)"
}

test_two_copies_of_sqlite_have_their_own_settings() {
    on_x86_64 || return 0
    host @copies/sqlite.c -- "$(gcc -print-file-name=libsqlite3.so)"
    same '42|7000000|42|7000001' cat out
}

test_exceptions_pass_through_copies() {
    # ASan cannot throw in a program that starts without libstdc++, which is the case to try.
    on_x86_64 || return 0
    cxx_library shared.so @copies/thrower.cc
    cxx_library static.so @copies/thrower.cc -static-libgcc -static-libstdc++
    plain_host @copies/exceptions.c
}

test_relocated_words_agree_with_dlopen() {
    on_x86_64 || return 0
    local file
    cxx_library thrower.so @copies/thrower.cc
    with_library same_words "$FIXTURES/same_words.c"
    for file in "$(gcc -print-file-name=libz.so)" "$(gcc -print-file-name=libsqlite3.so)" ./thrower.so; do
        # A copy has its own dlopen and the like.
        readelf -rW "$file" | awk '/ R_X86_64/ && $5 !~ /^dl[a-z]*@/ { print $1 }' >offsets
        LD_BIND_NOW=1 expect 0 ./same_words "$file" <offsets
        same '' cat err
        same "$(wc -l <offsets)" cat out
        assertTrue "$file has relocations" '[ -s offsets ]'
    done
}

test_a_thousand_loads_leak_nothing() {
    on_x86_64 || return 0
    cxx_library all.so @copies/thrower.cc -DWITH_TLS -mtls-dialect=gnu2
    library lacking.so "$STATE int absent(void); int f(void) { return absent(); }"
    # The sanitizers have a heap and mappings of their own.
    plain_host @copies/leaks.c
}

test_other_systems_get_a_refusal() {
    expect 0 cc "${STRICT_C[@]}" -D_GNU_SOURCE -I"$TOP/lib" -o other "$FIXTURES/copies/elsewhere.c" \
        "$TOP"/lib/{exec/unsupported,base/error,base/arena}.c -lbsd
    expect 0 ./other
}

. shunit2
