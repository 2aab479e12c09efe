#!/bin/bash
# Generated shims, built with their own command line and put in the place of real libraries.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

# build_shim LIBRARY OPTION...: in the folder shim, with $compiler for cc.
build_shim() {
    mkdir -p shim
    [ ! -f hooks.c ] || cp hooks.c shim/
    expect 0 eltool shim "$@" -o shim/shim.c
    cp err notes
    (cd shim && sed -n "s/^ \*     cc /cc /p" shim.c | sed "s/\bcc /${compiler:-cc} -Wall -Wextra -Werror /g" | sh) ||
        fail 'the shim does not build'
}

# keeps_arguments FLAG RUNNER...
keeps_arguments() {
    library real/libarguments.so @arguments.c -DLIBRARY "$1"
    program app @arguments.c real/libarguments.so -pthread "$1"
    build_shim real/libarguments.so
    LD_LIBRARY_PATH=shim same '0 wrong' "${@:2}" ./app
    build_shim real/libarguments.so --trace
    LD_LIBRARY_PATH=shim expect 0 "${@:2}" ./app
    same '8 integers|9 returned_in_memory|8 swaps_errno|8 variadic|8 vectors' awk '{ print $1, $2 }' <(sort err | uniq -c)
}

test_every_argument_arrives() {
    local compiler flag=-O2
    ! grep -qw avx /proc/cpuinfo || flag=-mavx
    for compiler in gcc clang musl-gcc; do keeps_arguments $flag; done
}

test_every_argument_arrives_on_aarch64() {
    local compiler=aarch64-linux-gnu-gcc
    requires 'gcc for AArch64' command -v $compiler || return 0
    keeps_arguments -O2 qemu-aarch64 -L /usr/aarch64-linux-gnu -cpu cortex-a72
    keeps_arguments -O2 qemu-aarch64 -L /usr/aarch64-linux-gnu -cpu max
}

test_versions_are_kept_and_data_is_named() {
    library real/libv.so 'int old(void) { return 1; } int new(void) { return 2; } int plain(void) { return 4; } int table[2];
        __asm__(".symver old, f@V_1.0; .symver new, f@@V_2.0");' VERSIONS='V_1.0 {}; V_2.0 {}; EMPTY {};'
    program app 'int f(void), f_old(void), plain(void); __asm__(".symver f_old, f@V_1.0");
        int main(void) { return 10 * f() + f_old() + 100 * (plain() == 4); }' real/libv.so
    exports() { nm -D --defined-only "$1" | awk '$2 ~ /[TA]/ { print $3 }'; }
    local compiler
    for compiler in gcc clang; do
        build_shim real/libv.so
        says notes 'data cannot be forwarded, so the shim lacks: table'
        same "$(exports real/libv.so)" exports shim/libv.so
        LD_LIBRARY_PATH=shim expect 121 ./app
    done
}

test_a_hook_can_call_the_real_function() {
    library real/libx.so 'int twice(int x) { return 2 * x; }'
    program app 'int twice(int); int main(void) { return twice(10); }' real/libx.so
    echo 'int real_twice(int); int hook_twice(int x) { return real_twice(x) + 1; }' >hooks.c
    build_shim real/libx.so --hook=twice
    LD_LIBRARY_PATH=shim expect 21 ./app
    refuses "did you mean 'twice'" eltool shim real/libx.so --hook=twise
}

test_the_real_library_can_be_moved_but_is_never_the_shim() {
    library real/libx.so 'int f(void) { return 1; }'
    library other/libx.so 'int f(void) { return 2; }'
    program app 'int f(void); int main(void) { return f(); }' real/libx.so
    build_shim real/libx.so
    LD_LIBRARY_PATH=shim SHIM_REAL_LIBX=$PWD/other/libx.so expect 2 ./app
    cp shim/libx.so real/
    LD_LIBRARY_PATH=shim expect 127 ./app
    says err 'this is the shim itself'
}

test_odd_names_stay_text() {
    library 're"al*/\?'/libx.so 'void abcdefghij(void) {} int f(void) { return 3; }'
    program app 'int f(void); int main(void) { return f(); }' ./re*/*/libx.so
    rename_symbol ./re*/*/libx.so abcdefghij $'"*/\n.err;\\'
    build_shim ./re*/*/libx.so
    says notes 'lacks: "*/\n.err;'
    LD_LIBRARY_PATH=shim expect 3 ./app
}

test_zlib() {
    build_shim "$(gcc -print-file-name=libz.so.1)" --trace
    objcopy --add-section .debug_info=/bin/true /bin/true plain
    objcopy --compress-debug-sections=zlib plain without
    LD_LIBRARY_PATH=shim expect 0 objcopy --compress-debug-sections=zlib plain with
    says err deflate
    assertTrue 'the same result' 'cmp with without'
}

test_hooks_fire_through_cugetprocaddress() {
    library real/libcuda.so.1 @driver.c -Wl,-Bsymbolic
    program app @driver_user.c
    echo 'int real_cuAlloc_v2(void); int hook_cuAlloc_v2(void) { return 10 * real_cuAlloc_v2(); }' >hooks.c
    build_shim real/libcuda.so.1 --hook=cuAlloc_v2
    says notes 'hook these too: cuAlloc'
    LD_LIBRARY_PATH=shim expect 21 ./app
}

test_nvidias_runtime_over_nvidias_driver() {
    requires "NVIDIA's driver and toolkit" test -f "${ELTOOL_DRIVER-}" -a -d "${ELTOOL_TOOLKIT-}" || return 0
    local runtime source='int cudaGetDeviceCount(int *), printf(const char *, ...);
        int main(void) { int count = 0, result = cudaGetDeviceCount(&count); printf("%d %d\n", result, count); }'
    printf '%s\n' 'int dprintf(int, const char *, ...), real_cuInit(unsigned);
        int hook_cuInit(unsigned flags) { dprintf(2, "hooked\n"); return real_cuInit(flags); }' >hooks.c
    build_shim "$ELTOOL_DRIVER" --trace --hook=cuInit
    for runtime in "$ELTOOL_TOOLKIT"/lib/libcudart{.so.13,_static.a}; do
        program app "$source" "$runtime" RUNPATH="$ELTOOL_TOOLKIT/lib"
        LD_LIBRARY_PATH=$(dirname "$ELTOOL_DRIVER") ./app >without
        LD_LIBRARY_PATH=shim expect 0 ./app
        same "$(cat without)" cat out
        says err 'cuInit hooked'
    done
}

test_names_that_the_shim_has_itself() {
    library libx.so 'void shim_exports(void) {} void shim_export(void) {} void __stop_it(void) {}'
    expect 0 eltool shim libx.so -o shim.c
    same 1 grep -c 'lacks: shim_exports$' err
    library built.so '' shim.c
    same '__stop_it|shim_export' grep -E '^(shim|__stop)_' <(nm -Dj --defined-only built.so)
}

test_no_library_is_overwritten() {
    library libx.so 'void f(void) {}'
    cp libx.so before
    refuses 'would overwrite the ELF file' eltool shim libx.so -o libx.so
    assertTrue 'cmp libx.so before'
}

. shunit2
