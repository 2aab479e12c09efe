#!/bin/bash
# cuda-table, against a driver whose table is known and against NVIDIA's in ELTOOL_DRIVER.
# shellcheck source=tests/common.sh
. "$(dirname "$0")/common.sh"

with_real_driver() {
    requires "NVIDIA's driver 595.45.04 in ELTOOL_DRIVER" test -f "${ELTOOL_DRIVER-}"
}

# answers_alike DRIVER OPTION...
answers_alike() {
    expect 0 eltool cuda-table "${@:2}" -o table.c
    program ask @table_against_driver.c -O2 table.c
    { nm -Dj --defined-only "$1" | cut -d_ -f1 | sort -u && echo cuAlloc_v2 unknown; } >names
    same agrees ./ask "$1" <names
}

test_the_rows_are_those_that_the_driver_was_built_with() {
    library libcuda.so.1 @driver.c -DNOISY
    same 'cuAlloc no 2000 cuAlloc|cuAlloc no 3021 cuAlloc_v2|cuGetProcAddress no 11030 cuGetProcAddress|cuGetProcAddress no 12000 cuGetProcAddress_v2|cuLaunch no 4000 cuLaunch|cuLaunch yes 7000 cuLaunch_ptsz|cuRetired no 1000 cuRetired|cuRetired no 9000 -' \
        rows name,per_thread,since,symbol cuda-table --driver=libcuda.so.1
    library libcuda.so.1 @driver.c
    answers_alike ./libcuda.so.1 --driver=libcuda.so.1
}

test_a_driver_with_only_the_first_entry_point() {
    library libcuda.so.1 @driver.c -DOLD
    rows name,since,symbol cuda-table --driver=libcuda.so.1 >listed
    says listed 'cuAlloc 3021 cuAlloc_v2'
}

test_the_output_is_strict_c99_and_cxx() {
    library libcuda.so.9.8.7 @driver.c
    eltool cuda-table --driver=libcuda.so.9.8.7 --format=h >table.h
    eltool cuda-table --driver=libcuda.so.9.8.7 >table.c
    local strict=(-Wall -Wextra -Wpedantic -Wconversion -Werror)
    expect 0 gcc -std=c99 "${strict[@]}" -c table.c
    expect 0 clang -x c++ "${strict[@]}" -fsyntax-only table.c
    same strcmp grep -v GLOBAL_OFFSET <(nm -uj table.o)
    program user '#include "table.h"
        #define NAME(name, per_thread, since, symbol) #symbol,
        const char *names[CUDA_TABLE_ROW_COUNT] = {CUDA_TABLE_ROWS(NAME)};
        int printf(const char *, ...);
        int main(void) { printf("%s %s %d", names[cuda_table_index("cuLaunch", 7000, 2, 0)],
                                CUDA_TABLE_SOURCE, CUDA_TABLE_NEWEST_VERSION); }' -I. table.o
    same 'cuLaunch_ptsz driver 9.8.7 12345' ./user
}

test_a_bad_driver_gives_a_clear_error_and_leaves_the_old_file() {
    echo old >table.c
    local fault
    for fault in "STUB:a toolkit's stub" 'CRASH:crashed (Aborted)' 'HANG:hung for 1 s' 'QUIT:exited with status 0'; do
        library libcuda.so.1 @driver.c "-D${fault%%:*}"
        refuses "${fault#*:}" eltool cuda-table --driver=libcuda.so.1 --timeout=1 -o table.c
    done
    library libother.so ''
    refuses 'does not export cuGetProcAddress' eltool cuda-table --driver=libother.so -o table.c
    refuses 'No such file' eltool cuda-table --driver=absent -o table.c
    with_small_files() { (ulimit -f 1 && "$@"); }
    expect 2 with_small_files eltool cuda-table --builtin -o table.c
    same 'old' cat table.c*
}

test_the_systems_driver_comes_before_the_built_in_table() {
    library lib/libcuda.so.1 @driver.c
    LD_LIBRARY_PATH=$PWD/lib expect 0 eltool cuda-table
    says out cuRetired
    same '' cat err
    requires 'a machine without a driver' test -z "$(ldconfig -p | grep 'libcuda.so.1 ')" || return 0
    expect 0 eltool cuda-table
    says err 'so this is the built-in table, from driver 595.45.04'
    assertTrue "the same table" "eltool cuda-table --builtin | cmp out"
}

# bodies_alike DRIVER
bodies_alike() {
    eltool cuda-table --driver="$1" -o table.c
    program ask @entry_points.c table.c
    same '0 wrong' ./ask "$1" "$(awk '/define CUDA_TABLE_ROW_COUNT/ { print $3 }' table.c)"
}

test_the_ready_bodies_give_the_drivers_result_codes() {
    library libcuda.so.1 @driver.c
    bodies_alike ./libcuda.so.1
    with_real_driver || return 0
    bodies_alike "$ELTOOL_DRIVER"
}

test_compare_with_a_driver_or_a_table_saved_in_any_format() {
    library old.so @driver.c
    library new.so @driver.c -DNEWER
    local other format
    for format in c tsv json text; do eltool cuda-table --driver=old.so --format=$format -o saved.$format; done
    for other in old.so saved.*; do
        expect 0 eltool cuda-table --driver=old.so --compare="$other"
        expect 1 eltool cuda-table --driver=new.so --compare="$other"
        same 'added cuAdded 12300 cuAdded -|changed cuAlloc 12300 cuAlloc_v3 cuAlloc_v2' \
            exits 1 rows change,name,since,symbol,other_symbol cuda-table --driver=new.so --compare="$other"
    done
    echo nonsense >bad
    refuses 'bad: line 1 is not' eltool cuda-table --builtin --compare=bad
}

test_a_table_from_headers() {
    mkdir include
    printf 'typedef CUresult (CUDAAPI *PFN_%s)(void);\n' cuA_v3020 cuA_v7000_ptds cuA_v2000 cuB >include/cudaTypedefs.h
    echo '#define PFN_cuB  PFN_cuB_v12040' >include/cudaGLTypedefs.h
    echo '#define CUDA_VERSION 12090' >include/cuda.h
    same 'cuA no 2000 cuA|cuA no 3020 cuA_v2|cuA yes 7000 cuA_v2_ptds|cuB no 12040 cuB' \
        rows name,per_thread,since,symbol cuda-table --toolkit=include
    expect 0 eltool cuda-table --toolkit=include
    says out 'CUDA_TABLE_SOURCE "headers 12.9"'
    mkdir -p conda/targets/x86_64-linux empty && cp -r include conda/targets/x86_64-linux
    same 'cuA|cuA|cuA|cuB' rows name cuda-table --toolkit=.
    same 'cuA|cuA|cuA|cuB' rows name cuda-table --toolkit=conda/
    refuses 'has no cuda*Typedefs.h' eltool cuda-table --toolkit=empty
}

test_nvidias_headers_differ_from_the_driver_in_three_names() {
    requires 'CUDA 13.2 in ELTOOL_TOOLKIT' test -d "${ELTOOL_TOOLKIT-}" || return 0
    same 'added cuDriverGetGpuCodeIsaVersion|removed cuEventCreateFromEGLSync|removed cuWGLGetDevice' \
        exits 1 rows change,name cuda-table --builtin --compare="$ELTOOL_TOOLKIT/include"
}

test_nvidias_driver() {
    with_real_driver || return 0
    answers_alike "$ELTOOL_DRIVER" --driver="$ELTOOL_DRIVER"
}

test_the_built_in_table_is_that_drivers() {
    with_real_driver || return 0
    answers_alike "$ELTOOL_DRIVER" --builtin
    same "$(cat "$TOP/lib/cuda/builtin.tsv")" eltool cuda-table --driver="$ELTOOL_DRIVER" --format=tsv --label
}

test_a_pipe_among_the_headers() {
    mkdir include && mkfifo include/cudaTypedefs.h
    refuses 'is not a regular file' timeout 120 eltool cuda-table --toolkit=include
}

. shunit2
