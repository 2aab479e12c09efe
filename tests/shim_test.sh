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

totals() {
    awk '{ print $1, $2 }' err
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
    build_shim real/libarguments.so --count
    LD_LIBRARY_PATH=shim expect 0 "${@:2}" ./app
    same '9 returned_in_memory|8 integers|8 swaps_errno|8 variadic|8 vectors' totals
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

test_versions_are_kept() {
    library real/libv.so 'int old(void) { return 1; } int new(void) { return 2; } int plain(void) { return 4; } int table[2];
        __asm__(".symver old, f@V_1.0; .symver new, f@@V_2.0");' VERSIONS='V_1.0 {}; V_2.0 {}; EMPTY {};'
    program app 'int f(void), f_old(void), plain(void); __asm__(".symver f_old, f@V_1.0");
        int main(void) { return 10 * f() + f_old() + 100 * (plain() == 4); }' real/libv.so
    exports() { nm -D --defined-only "$1" | awk '$2 ~ /[TA]/ { print $3 }'; }
    local compiler
    for compiler in gcc clang; do
        build_shim real/libv.so
        same '' cat notes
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

test_the_variable_finds_a_library_that_has_moved() {
    library deps/libbelow.so 'int below(void) { return 5; }'
    library real/libx.so 'int below(void); int f(void) { return below(); }' deps/libbelow.so
    program app 'int f(void); int main(void) { return f(); }' real/libx.so
    build_shim real/libx.so
    mv real moved
    LD_LIBRARY_PATH=shim:deps expect 127 ./app
    says err 'set SHIM_REAL_LIBX to its path'
    LD_LIBRARY_PATH=shim:deps SHIM_REAL_LIBX=moved/libx.so expect 5 ./app
}

test_the_variable_chooses_functions_but_not_data() {
    library real/libx.so 'int data = 10; int f(void) { return data + 1; }'
    library other/libx.so 'int data = 20; int f(void) { return data + 2; }'
    program app 'extern int data; int f(void); int main(void) { data++; return f(); }' real/libx.so
    build_shim real/libx.so
    LD_LIBRARY_PATH=shim SHIM_REAL_LIBX=real/libx.so expect 12 ./app
    same '' cat err
    LD_LIBRARY_PATH=shim SHIM_REAL_LIBX=other/libx.so expect 13 ./app
    says err "the data is that of $PWD/real/libx.so"
}

# keeps_data RUNNER...
keeps_data() {
    local options
    library real/libdata.so @shim/data.c -DLIBRARY VERSIONS='V1 {}; V2 { global: *; } V1;'
    build_shim real/libdata.so --count
    # With copy relocations, and without.
    for options in '-fno-pie -no-pie' '-fPIC -pie'; do
        # shellcheck disable=SC2086 # a list of words
        program app @shim/data.c real/libdata.so $options
        LD_LIBRARY_PATH=real expect 0 "$@" ./app
        LD_LIBRARY_PATH=shim expect 0 "$@" ./app
        same '2 total' totals
    done
}

test_data_is_the_real_librarys() {
    keeps_data
    local compiler=aarch64-linux-gnu-gcc
    requires 'gcc for AArch64' command -v $compiler || return 0
    keeps_data qemu-aarch64 -L /usr/aarch64-linux-gnu
}

test_a_cxx_program_starts_under_a_shim_of_libstdcxx() {
    compiler=g++ program app @shim/streams.cc
    build_shim "$(g++ -print-file-name=libstdc++.so.6)" --count --only='__cxa_*catch'
    same '' cat notes
    LD_LIBRARY_PATH=shim expect 0 ./app
    same 'caught 42' cat out
    same '1 __cxa_begin_catch|1 __cxa_end_catch' totals
}

test_dependencies_stay_in_scope() {
    local runpath
    library real/libbelow.so 'int below(void) { return 5; }'
    program app '#include <dlfcn.h>
        int main(void) { int (*below)(void) = dlsym(dlopen("libx.so", RTLD_NOW), "below"); return below(); }'
    for runpath in '' RUNPATH='$ORIGIN'; do
        library real/libx.so 'void f(void) {}' real/libbelow.so ${runpath:+"$runpath"}
        build_shim real/libx.so
        LD_LIBRARY_PATH=shim:real expect 5 ./app
    done
    LD_LIBRARY_PATH=shim expect 5 ./app
}

test_a_shim_is_still_there_after_dlclose() {
    local data
    program app @shim/reopen.c
    echo 'int hook_f(void) { return 10; }' >hooks.c
    for data in '' 'int data;'; do
        library real/libx.so "$data int f(void) { return 1; }"
        build_shim real/libx.so --hook=f --count
        LD_LIBRARY_PATH=shim expect 30 ./app
        same '3 f' totals
    done
}

test_a_first_call_does_not_involve_the_loader() {
    library real/libx.so "$(defining first second)"
    library plugin.so @shim/first_call.c -DPLUGIN real/libx.so -pthread
    program app @shim/first_call.c real/libx.so
    build_shim real/libx.so
    LD_LIBRARY_PATH=real expect 0 ./app
    LD_LIBRARY_PATH=shim expect 0 ./app
}

test_an_allocator_is_refused() {
    library libx.so "$(defining malloc free)" -fno-builtin
    refuses 'has the malloc that dlopen calls' eltool shim libx.so
}

test_counts_are_exact_under_threads_and_fork() {
    library real/libx.so "$(defining often once never)"
    program app @shim/counted.c real/libx.so -pthread
    build_shim real/libx.so --count
    LD_LIBRARY_PATH=shim expect 0 ./app
    same '1 once|400000 often' totals
}

test_only_limits_tracing_and_counting() {
    library real/libx.so "$(defining get_a get_b put other)"
    program app 'void get_a(void), get_b(void), put(void), other(void);
        int main(void) { get_b(), other(), put(), get_b(); }' real/libx.so
    build_shim real/libx.so --trace --count --only='get_*' --only=put
    LD_LIBRARY_PATH=shim expect 0 ./app
    same 'get_b|put|get_b|2 get_b|1 put' sed 's/^ *//' err
    refuses 'no function that matches --only=set_*' eltool shim real/libx.so --count --only='set_*'
    refuses '--only needs --trace or --count' eltool shim real/libx.so --only=put
}

test_a_warning_names_a_few() {
    library libx.so "$(defining f shim_{enter,exports,fail,hook,library,start,trace})"
    expect 0 eltool shim libx.so -o shim.c
    says err ' and 3 more'
    same 4 grep -c shim_ <(tr ' ' '\n' <err)
}

test_an_odd_path_stays_text_in_the_command() {
    local folder=$'-a b,c\'"`touch x`;$(touch x)%s*/\\n\n\xff'
    library plain/libx.so 'int data = 3; void f(void) {}'
    program app 'extern int data; int main(void) { return data; }' plain/libx.so
    mkdir -p "./$folder" && mv plain/libx.so "./$folder/"
    build_shim "./$folder/libx.so"
    LD_LIBRARY_PATH=shim expect 3 ./app
    assertFalse 'a command was run' 'test -e shim/x'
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
    build_shim real/libcuda.so.1 --count --only=cuAlloc_v2
    LD_LIBRARY_PATH=shim expect 3 ./app
    same '1 cuAlloc_v2' totals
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

test_a_name_is_searched_for_as_the_loader_would() {
    library real/libx.so.1 'int f(void) { return 1; }'
    LD_LIBRARY_PATH=real expect 0 eltool shim libx.so.1
    says out "#define SHIM_PATH \"$PWD/real/libx.so.1\""
    refuses 'finds no library of that name' eltool shim libx.so.1
    program app '' +libz.so.1
    expect 0 eltool shim libz.so.1
    says out "#define SHIM_PATH \"$(realpath "$(ldd app | awk '/libz/ { print $3 }')")\""
}

test_the_library_searches_a_root_by_its_own_loader() {
    install -D /lib/ld-musl-"$(uname -m)".so.1 -t root/lib
    compiler=musl-gcc library root/usr/local/lib/libx.so ''
    host 'int main(void) {
        struct eltool_error error;
        struct eltool_target_options options = {sizeof options, .root = "root"};
        struct eltool_target *target = eltool_target_open(&options, &error);
        char *path = eltool_target_library(target, "libx.so", &error);
        puts(path);
        free(path);
        path = eltool_target_library(target, "libz.so.1", &error);
        eltool_target_close(target);
        return path || error.status != ELTOOL_NOT_FOUND;
    }'
    same "$PWD/root/usr/local/lib/libx.so" cat out
}

test_a_name_never_means_an_earlier_shim() {
    library real/libx.so 'int f(void) { return 1; }'
    LD_LIBRARY_PATH=real expect 0 eltool shim libx.so -o shim.c
    expect 0 sh shim.c
    LD_LIBRARY_PATH=real expect 0 eltool shim libx.so
    says out "#define SHIM_PATH \"$PWD/real/libx.so\""
    LD_LIBRARY_PATH=shim.c.d:real refuses 'leads to the shim' eltool shim libx.so
}

test_the_source_builds_itself_and_runs_a_program() {
    library real/libx.so.1 'int twice(int x) { return 2 * x; } void other(void) {}'
    ln -s libx.so.1 real/libx.so
    program app '#include <dlfcn.h>
        int main(int count, char **words) {
            int (*twice)(int) = dlsym(dlopen("libx.so", RTLD_NOW), "twice");
            return twice(twice(count));
        }'
    mkdir 'a folder'
    expect 0 eltool shim --hook=twice real/libx.so -o 'a folder/mine.c'
    expect 12 sh 'a folder/mine.c' ./app one 'and two'
    same 'twice|twice' cat err
    echo 'int real_twice(int); int hook_twice(int x) { return real_twice(x) + 1; }' >'a folder/hooks.c'
    expect 7 sh 'a folder/mine.c' ./app
    same '' cat err
    echo 'int hook_twise(int x) { return x; }' >'a folder/hooks.c'
    expect 1 sh 'a folder/mine.c' ./app
    says err hook_twice
}

test_building_overwrites_no_library() {
    library real/libx.so 'int f(void) { return 3; }'
    library other/libx.so 'int f(void) { return 4; }'
    program app 'int f(void); int main(void) { return f(); }' real/libx.so
    local folder
    for folder in real other; do
        cp $folder/libx.so before
        expect 0 eltool shim --hook=f real/libx.so -o $folder/shim.c
        expect 3 sh $folder/shim.c ./app
        same f cat err
        assertTrue "cmp $folder/libx.so before"
    done
}

test_no_library_is_overwritten() {
    library libx.so 'void f(void) {}'
    cp libx.so before
    refuses 'would overwrite the ELF file' eltool shim libx.so -o libx.so
    assertTrue 'cmp libx.so before'
}

. shunit2
