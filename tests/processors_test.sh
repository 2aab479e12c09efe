#!/bin/bash
# Code that needs a newer processor, and segments that need smaller pages. qemu is the judge.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"
SIGILL=132
AVX='__asm__ volatile("vpaddd %ymm0, %ymm1, %ymm2");'
SSE4='__asm__ volatile("pminsd %xmm0, %xmm1");'

# on LEVEL STATUS COMMAND...
on() {
    local cpus=('' qemu64 Nehalem Haswell)
    (ulimit -c 0 && exits "$2" qemu-x86_64 -cpu "${cpus[$1]}" "${@:3}") 2>/dev/null
}

# loops [ATTRIBUTE]: functions that a compiler vectorises.
loops() {
    local n
    for n in {1..8}; do echo "${1-} void scale$n(float *a, int n) { for (int i = 0; i < n; i++) a[i] *= $n.5f; }"; done
}

user_of_loops() {
    program dist/app 'void scale1(float *, int); float a[64]; int main(void) { scale1(a, 64); }' dist/libloops.so RUNPATH='$ORIGIN'
}

test_an_instruction_on_every_path_through_main() {
    local flags
    on_x86_64 || return 0
    for flags in '-O0' '-O2 -s' '-O2 -no-pie' '-O2 -static' '-O2 -fuse-ld=lld -fno-plt'; do
        # shellcheck disable=SC2086 # a list of options
        program app "int puts(const char *); __attribute__((noinline)) static void work(void) { $AVX }
            int main(int n, char **a) { if (n > 1) puts(*a); work(); }" $flags
        on 2 $SIGILL ./app && on 3 0 ./app
        finds 1 'isa-level x86-64-v3' --cpu=x86-64-v2 app
        passes --cpu=x86-64-v3 app
    done
    expect 1 eltool check --cpu=x86-64 app
    says out 'vpaddd in work'
}

test_constructors_and_init_functions() {
    local linker
    on_x86_64 || return 0
    opening_program host ''
    for linker in bfd lld; do
        library libx.so "void work(void) { $SSE4 } __attribute__((constructor)) static void start(void) { work(); }" -fuse-ld=$linker
        on 1 $SIGILL ./host ./libx.so && on 2 0 ./host ./libx.so
        finds 1 'isa-level x86-64-v2' --cpu=x86-64 libx.so
    done
    library spam.so "void PyInit_spam(void) { $AVX }"
    finds 1 'isa-level x86-64-v3' --cpu=x86-64-v2 spam.so
    library spam.so "void PyInit_spam(void) {} void other(void) { $AVX }"
    passes --cpu=x86-64-v2 spam.so
}

test_code_that_chooses_at_run_time() {
    local body
    on_x86_64 || return 0
    for body in "if (__builtin_cpu_supports(\"avx2\")) $AVX" \
        "if (!__builtin_cpu_supports(\"avx2\")) exit(0); $AVX" \
        "if (!__builtin_cpu_supports(\"avx2\")) execl(\"/bin/true\", \"true\", NULL); $AVX" \
        "fall_back(); $AVX" \
        "signal(SIGILL, leave); $AVX" \
        "signal(SIGALRM, leave); ualarm(9999, 0); for (;;) if (__builtin_cpu_supports(\"avx2\")) $AVX" \
        '__asm__ volatile("haddps %xmm0, %xmm1; tzcnt %eax, %eax");'; do
        program app "#include <signal.h>
            #include <stdlib.h>
            #include <unistd.h>
            static void leave(int n) { _exit(0); }
            __attribute__((noinline)) static void fall_back(void) { if (!__builtin_cpu_supports(\"avx2\")) execl(\"/bin/true\", \"true\", NULL); }
            int main(void) { $body }" -O2
        on 1 0 ./app
        passes --cpu=x86-64 app
    done
}

test_a_file_whose_vector_code_is_all_vex() {
    on_x86_64 || return 0
    library dist/libloops.so "$(loops)" -O3 -march=haswell && user_of_loops
    on 2 $SIGILL dist/app && on 3 0 dist/app
    finds 0 'isa-level x86-64-v3' --cpu=x86-64-v2 dist
    finds 0 'isa-level x86-64-v3' --cpu=x86-64-v2 dist/app
    passes dist
    same 'cpu x86-64-v3' grep ^cpu <(rows kind,value requires dist)
    library dist/libloops.so "$(loops)" -O3 -march=skylake-avx512 -mprefer-vector-width=512
    on 3 $SIGILL dist/app
    finds 0 'isa-level x86-64-v4' --cpu=x86-64-v3 dist
    library dist/libloops.so "$(loops '__attribute__((target_clones("avx512f", "avx2", "default")))')" -O3
    on 1 0 dist/app
    passes --cpu=x86-64 dist
}

test_builds_that_come_one_for_each_processor() {
    local name
    on_x86_64 || return 0
    for name in libloops.so glibc-hwcaps/x86-64-v3/libloops.so libloops_avx2.so v3/libloops.so; do
        library "dist/$name" "$(loops)" -O3 "$([ $name = libloops.so ] && echo -O3 || echo -march=haswell)"
    done
    user_of_loops && on 1 0 dist/app
    passes --cpu=x86-64 dist
    same '' exits 1 grep ^cpu <(rows kind,value requires dist)
    mv dist/libloops_avx2.so dist/libsimdjson.so
    finds 0 'isa-level x86-64-v3' --cpu=x86-64 dist
}

test_a_package_promises_the_baseline() {
    on_x86_64 || return 0
    program t/usr/bin/app "int main(void) { $SSE4 }" && pack t app.deb app-1-py3-none-linux_x86_64.whl app.tar.gz
    finds 1 'isa-level x86-64-v2' app.deb
    finds 1 'isa-level x86-64-v2' app-1-py3-none-linux_x86_64.whl
    passes app.tar.gz
    passes --cpu=x86-64-v2 app.deb
    declares='Version: 1.el9' pack t el9.deb && declares='Depends: sse4.2-support' pack t declared.deb
    declares='"depends": ["_x86_64-microarch-level >=2"]' pack t app.conda
    passes el9.deb declared.deb app.conda
    program t/usr/bin/app "void ask(void) { __asm__(\"xgetbv\"); } int main(void) { $SSE4 }" && pack t app.deb
    passes app.deb
    finds 1 'isa-level x86-64-v2' --cpu=x86-64 app.deb
}

test_go_records_its_level() {
    on_x86_64 || return 0
    program app '__attribute__((section(".go.buildinfo"))) char settings[] = "build\tGOOS=linux\nbuild\tGOAMD64=v3\n";'
    finds 1 'isa-level x86-64-v3' --cpu=x86-64-v2 app
    passes --cpu=x86-64-v3 app
}

test_an_aarch64_file_with_small_pages() {
    local root=/usr/aarch64-linux-gnu compiler=aarch64-linux-gnu-gcc
    requires "$compiler" command -v $compiler || return 0
    opening_program host '' && library good/libx.so '' && library bad/libx.so '' -Wl,-z,max-page-size=4096
    expect 0 qemu-aarch64 -p 65536 -L $root host good/libx.so
    expect 1 qemu-aarch64 -p 65536 -L $root host bad/libx.so
    passes --root=$root good
    finds 0 'small-pages PT_LOAD' --root=$root bad
    passes --root=$root --page-size=4096 bad
    same 'page-size 4096' grep ^page <(rows kind,value requires bad)
}

test_packages_for_android_have_pages_of_16_kib() {
    local size
    for size in 4096 16384; do
        compiler=$(for_machine aarch64-linux-gnu) library $size/jni/arm64-v8a/libx.so "$(using puts)" +libc.so -Wl,-z,max-page-size=$size
        compiler=$(for_machine armv7a-linux-gnueabi) library $size/jni/armeabi-v7a/libx.so '' +libc.so -Wl,-z,max-page-size=4096
        (cd $size && zip -qr ../$size.aar jni && mv jni lib && zip -qr ../$size.apk lib)
    done
    passes 16384.aar 16384.apk
    finds 1 'small-pages PT_LOAD|small-pages PT_LOAD' 4096.aar 4096.apk
}

. shunit2
