#!/bin/bash
# Search and binding under each loader of tests/loaders.sh. No test holds an answer: every loader
# gives its own, and eltool must give the same.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"
# shellcheck source=tests/loaders.sh
. "$TOP/tests/loaders.sh"

compiler='gcc -nostdlib -fno-stack-protector'
cpu=native
CALLS_F='int f(void); int run(void) { return f(); }'

# part PATH [WORD...]: a library in the tree that announces itself, and defines f.
part() {
    library "t/$1" @announcer.c -DNAME="\"/t/$1\"" -DFUNCTION=f "${@:2}"
}

# app SOURCE [WORD...]
app() {
    compile t/app "$1" "${@:2}" "${any_libc[@]}"
}

# in_tree ROOT: the lines that name a file of the tree, as the loader sees it.
in_tree() {
    sed -n "s|$1||g; \\|^/t/app\$|d; s|//*|/|g; \\|/t/|p"
}

# loads_the_same ROOT [PLUGIN...]: `needed` leaves out the file that it is asked about.
loads_the_same() {
    assertEquals "libraries under ${1##*/}" \
        "$(sed -n 's|^loaded /*|/|p' real | grep -vxF "${!#}" | in_tree "$1")" \
        "$(eltool needed --columns=path "${question[@]}" 2>/dev/null | in_tree "$1")"
}

# calls_the_same ROOT: if f is called, it is the one that eltool binds.
calls_the_same() {
    grep -q ^called real || return 0
    assertEquals "provider of f under ${1##*/}" "$(sed -n 's/^called //p' real)" \
        "$(eltool symbols --bindings --columns=symbol,provider "${question[@]}" | sed -n 's/^f\t//p' | in_tree "$1")"
}

# agrees ROOT [PLUGIN...]: check gives the loader's verdict, and the others tell what it then did.
agrees() {
    really "$1" /t/app "${@:2}"
    local status=$?
    about "$1" /t/app "${@:2}"
    exits $status eltool check --disable=unsafe-search-path "${question[@]}" >out 2>&1 ||
        fail "under ${1##*/}: $(cat real-errors out)"
    [ $status = 0 ] || return 0
    started=$((started + 1))
    loads_the_same "$@"
    calls_the_same "$1"
    ! grep -q ^constructor real || orders_alike "$1" 'the tree'
}

# all_agree [PLUGIN...]: under every loader. $started counts those that ran it.
all_agree() {
    local root
    started=0
    for root in "${roots[@]}"; do
        ship "$root"
        agrees "$root" "$@"
    done
}

# For a tree that is meant to work, where agreeing on a failure would prove nothing.
all_start() {
    all_agree "$@"
    assertEquals 'loaders that started it' ${#roots[@]} $started
}

test_the_loaders_of_other_distributions_are_there() {
    requires 'roots in ELTOOL_LOADERS' test -n "${ELTOOL_LOADERS-}" && with_loaders || return 0
    assertTrue 'more than the two of this machine' "[ ${#roots[@]} -gt 2 ]"
}

test_a_root_has_the_processor_that_its_libc_needs() {
    with_loaders || return 0
    local cpu=''
    app ''
    all_start
}

test_rpath_library_path_and_runpath() {
    with_loaders || return 0
    part own/liba.so
    part given/liba.so
    local tag library_path=/t/given
    for tag in RPATH RUNPATH; do
        app "$CALLS_F" t/own/liba.so $tag=/t/own
        all_start
    done
}

test_which_paths_are_inherited() {
    with_loaders || return 0
    part lib/libb.so
    part lib/liba.so +libb.so
    app '' +liba.so RPATH=/t/lib
    all_start
    app '' +liba.so RUNPATH=/t/lib
    all_agree
    part lib/liba.so +libb.so RUNPATH=/absent
    app '' +liba.so RPATH=/t/lib
    all_agree
}

test_tokens() {
    with_loaders || return 0
    local folder
    for folder in lib64 lib/x86_64-linux-gnu x86_64 haswell last; do part $folder/libb.so; done
    app '' +liba.so RUNPATH=/t
    for folder in '${ORIGIN}/last' '$ORIGIN/$LIB:/t/last' '/t/$PLATFORM:/t/last'; do
        part liba.so +libb.so RUNPATH="$folder"
        all_agree
    done
}

test_subfolders_for_the_processor() {
    with_loaders || return 0
    local folder
    for folder in '' glibc-hwcaps/x86-64-v2/; do part ${folder}liba.so; done
    for folder in '' tls/ x86_64/; do part ${folder}libb.so; done
    for folder in '' haswell/; do part ${folder}libd.so; done
    app '' +lib{a,b,d}.so RUNPATH=/t
    all_start
}

test_the_top_folder_after_a_miss() {
    with_loaders || return 0
    local root
    part liba.so
    library libtop.so ''
    app '' +liba.so +libtop.so RUNPATH=/:/t
    for root in "${roots[@]}"; do cp libtop.so "$root"; done
    all_agree
}

test_a_relative_element_that_is_a_file() {
    with_loaders || return 0
    part liba.so
    app '' +liba.so RUNPATH=t/app:/t
    all_agree
}

# musl never looks at the machine, and so it takes a relocation to stop it.
test_libraries_for_other_machines() {
    with_loaders || return 0
    local machine
    part liba.so
    app '' +liba.so RUNPATH=/t/other:/t
    for machine in i386 aarch64 powerpc64; do
        compiler=$(for_machine $machine-linux-gnu) library t/other/liba.so "$(using dlopen)"
        all_agree
    done
}

test_a_program_as_a_library() {
    with_loaders || return 0
    compile t/liba.so '' -pie -fPIE -e 0
    app '' +liba.so RUNPATH=/t
    all_agree
}

test_an_absolute_name_that_is_a_soname() {
    with_loaders || return 0
    part one.so SONAME=/t/two.so
    part two.so
    app '' +/t/one.so +/t/two.so
    all_start
}

test_the_first_definition_breadth_first() {
    with_loaders || return 0
    part libdeep.so
    library t/liba.so '' +libdeep.so RUNPATH=/t
    echo '#pragma weak f' >weak.h
    part libweak.so -include weak.h
    part libstrong.so
    app "$CALLS_F" +liba.so t/libweak.so t/libstrong.so RUNPATH=/t
    all_start
}

test_a_version_passes_over_another() {
    with_loaders || return 0
    part liba.so VERSIONS='A { f; };'
    part libb.so VERSIONS='B { f; };'
    app "$CALLS_F" +liba.so t/libb.so RUNPATH=/t
    all_start
    part liba.so
    all_start
    part libb.so VERSIONS='OTHER { f; };'
    all_agree
}

test_a_versioned_symbol_that_has_moved() {
    with_loaders || return 0
    part liba.so VERSIONS='V1 { f; };'
    part libb.so VERSIONS='V1 { f; };'
    app "$CALLS_F" t/liba.so RUNPATH=/t
    library t/liba.so 'int rest;' VERSIONS='V1 { rest; };' +libb.so RUNPATH=/t
    all_agree
}

test_a_library_that_has_lost_its_versions() {
    with_loaders || return 0
    part liba.so VERSIONS='V1 { f; };'
    app "$CALLS_F" t/liba.so RUNPATH=/t
    part liba.so
    all_agree
}

test_plugins_bind_to_global_ones_alone() {
    with_loaders || return 0
    part liba.so
    library t/plugin.so "$(using f)"
    app ''
    all_agree /t/liba.so /t/plugin.so
    assertEquals 'loaders that opened it' 0 $started
    all_start +/t/liba.so /t/plugin.so
}

test_an_alignment_that_a_segment_does_not_have() {
    with_loaders || return 0
    part liba.so
    overwrite t/liba.so $(($(segment_offset t/liba.so LOAD 4) + 48)) 8 0x200000
    app '' +liba.so RUNPATH=/t
    all_agree
}

test_an_indirect_function_of_the_program() {
    with_loaders || return 0
    library t/liba.so 'int back(void); int f(void) { return back(); }' -Wl,-z,now
    app "$CALLS_F static int zero(void) { return 0; } static void *pick(void) { return zero; }
        int back(void) __attribute__((ifunc(\"pick\")));" t/liba.so RUNPATH=/t
    all_agree
}

test_a_copy_of_a_protected_variable() {
    with_loaders && requires 'gcc 12' gcc -mno-direct-extern-access -E - </dev/null || return 0
    library t/liba.so 'int d;'
    app 'extern int d; int run(void) { return d; }' t/liba.so RUNPATH=/t
    library t/liba.so 'int d;' -fvisibility=protected -mno-direct-extern-access
    all_agree
}

test_the_large_file_functions() {
    with_loaders || return 0
    library t/liba.so "$(using stat64 fopen64)"
    app '' +liba.so RUNPATH=/t
    all_agree
}

# As -z mark-plt writes it, which few linkers have yet.
test_a_slot_with_an_addend() {
    with_loaders || return 0
    part liba.so
    library t/libuser.so "$CALLS_F" -Wl,-z,now t/liba.so RUNPATH=/t
    app '' t/libuser.so RUNPATH=/t
    overwrite t/libuser.so $(($(section_offset t/libuser.so .rela.plt) + 16)) 8 $((1 << 40))
    overwrite t/libuser.so "$(dynamic_offset t/libuser.so SONAME)" 8 0x70000000 # DT_X86_64_PLT
    all_agree
}

test_relocations_without_addends() {
    with_loaders || return 0
    part liba.so -fuse-ld=lld -Wl,-z,rel
    app '' +liba.so RUNPATH=/t
    all_agree
}

test_packed_relative_relocations() {
    with_loaders || return 0
    part liba.so -fuse-ld=lld -Wl,--pack-dyn-relocs=relr
    app '' +liba.so RUNPATH=/t
    all_agree
}

test_the_room_for_static_tls() {
    with_loaders || return 0
    local size
    app ''
    for size in 8 {1656..1760..8}; do
        library t/plugin.so "__thread char t[$size] __attribute__((aligned(8)));
            char *get(void) { return t; }" -ftls-model=initial-exec
        all_agree /t/plugin.so
    done
    assertEquals 'loaders with room for the largest' 0 "$started"
}

test_a_loader_with_a_search_path() {
    with_loaders || return 0
    local root loader entry
    app ''
    for root in "${roots[@]}"; do
        [[ $root = */glibc-* ]] || continue
        cp -a "$root" . && root=$PWD/${root##*/} && ship "$root"
        loader=$root/lib64/ld-linux-x86-64.so.2
        entry=$(dynamic_offset "$loader" SYMENT)
        overwrite "$loader" "$entry" 8 29 # DT_RUNPATH
        agrees "$root"
    done
}

. shunit2
