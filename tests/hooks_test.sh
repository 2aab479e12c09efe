#!/bin/bash
# Hooks in a live process.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

USER='int twice(int); int ask(int n) { return twice(n); }'
TWICE='__attribute__((noinline)) int twice(int n) { return 2 * n; }'

test_a_call_through_the_plt() {
    on_x86_64 || return 0
    local options
    library libtwice.so "$TWICE"
    for options in -Wl,-z,lazy -Wl,-z,now '-Wl,-z,lazy,-z,ibtplt -fcf-protection' '-fuse-ld=lld'; do
        # shellcheck disable=SC2086 # a list of words
        library user.so "$USER" ./libtwice.so RUNPATH='$ORIGIN' $options
        host @hooks/plt.c
    done
}

test_the_original_of_a_lazy_slot_is_the_loaders_choice() {
    on_x86_64 || return 0
    library stranger.so 'int twice(int n) { return -1; }'
    library libinner.so "$USER int twice(int n) { return -2; }" -Wl,-z,lazy
    library libmiddle.so '' ./libinner.so RUNPATH='$ORIGIN'
    library outer.so "$TWICE" ./libmiddle.so RUNPATH='$ORIGIN'
    library libv.so "$TWICE"
    library bare.so "$USER" ./libv.so RUNPATH='$ORIGIN' -Wl,-z,lazy
    library libv.so 'int f1(int n) { return 2 * n; } int f2(int n) { return -3; }
        __asm__(".symver f1, twice@V1; .symver f2, twice@@V2");' VERSIONS='V1 { twice; }; V2 { twice; } V1;'
    host @hooks/lazy_slot.c
}

test_a_call_without_a_plt_under_full_relro() {
    on_x86_64 || return 0
    library libtwice.so "$TWICE"
    library user.so "$USER" ./libtwice.so RUNPATH='$ORIGIN' -fno-plt -Wl,-z,relro,-z,now
    host @hooks/relro.c -- "$(readelf -rW user.so | awk '/GLOB_DAT.* twice/ { print $1 }')"
}

test_a_program_that_takes_the_address() {
    on_x86_64 || return 0
    local options
    library libtwice.so "$TWICE"
    for options in '-fPIE -pie' '-fno-pie -no-pie'; do
        # shellcheck disable=SC2086 # a list of words
        plain_host @hooks/address_taken.c ./libtwice.so -Wl,-rpath,"$PWD",-z,lazy $options
    done
}

test_a_direct_call_inside_a_program() {
    on_x86_64 || return 0
    library far.so 'int (*original)(int); int far(int n) { return original(n) + 1000; }'
    host @hooks/direct_call.c -O0
}

test_a_direct_call_keeps_every_register() {
    on_x86_64 || return 0
    # In a library, since qemu does not keep up the pretence of /proc/self/exe.
    library libregisters.so @hooks/registers.c -D_GNU_SOURCE -I"$TOP/lib" -Wl,-Bsymbolic
    plain_host '' ./libregisters.so -Wl,-rpath,"$PWD"
    requires 'qemu for x86-64' command -v qemu-x86_64 || return 0
    # With SSE alone, and with AVX but not AVX-512.
    expect 0 qemu-x86_64 -cpu Nehalem ./host
    expect 0 qemu-x86_64 -cpu Haswell ./host
}

test_arguments_and_results_in_optimised_code() {
    on_x86_64 || return 0
    local options
    for options in -O0 -O2 -Os '-O3 -march=native' '-O2 -fno-pie -no-pie' '-O2 -mindirect-branch=thunk' \
        '-O2 -fno-omit-frame-pointer -maccumulate-outgoing-args -fcf-protection' '-O2 -fstack-protector-all'; do
        # shellcheck disable=SC2086 # a list of words
        LIBRARY_CC=gcc plain_host @hooks/optimised.c $options -lm
    done
    LIBRARY_CC=clang plain_host @hooks/optimised.c -O2 -lm
    host @hooks/optimised.c -lm
}

test_exceptions_longjmp_recursion_and_coroutines() {
    on_x86_64 || return 0
    compiler=g++ program host @hooks/leaving.cc -O2 "${PLAIN%/*}/libeltool.a" -lelf -lbsd -ldl -pthread
    expect 0 ./host
}

test_a_function_without_a_name() {
    on_x86_64 || return 0
    library named.so @hooks/stripped.c -O2
    strip named.so -o stripped.so
    host @hooks/by_address.c -- "$(nm named.so | awk '$3 == "twice" { print $1 }')"
}

test_hooks_on_one_function_come_off_in_order() {
    on_x86_64 || return 0
    library libtwice.so "$TWICE"
    library user.so "$USER" ./libtwice.so RUNPATH='$ORIGIN'
    host @hooks/stacked.c
}

test_hooks_come_and_go_while_threads_call() {
    on_x86_64 || return 0
    library libtwice.so "$TWICE"
    library slot.so "$USER" ./libtwice.so RUNPATH='$ORIGIN' -Wl,-z,now
    library direct.so "static $TWICE $USER"
    host @hooks/threads.c
}

test_what_cannot_be_hooked_is_refused() {
    on_x86_64 || return 0
    library short.so "int data; static $TWICE $USER int get(void) { return data; }" -O2
    library other.so "$TWICE"
    cp short.so gone.so
    host @hooks/refusals.c
}

. shunit2
