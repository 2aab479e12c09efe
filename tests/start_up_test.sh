#!/bin/bash
# Files whose libraries are all found, and that still do not start or take the wrong code.
# Each is really run, by another user where that matters.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"
umask 022
HERE=RUNPATH='$ORIGIN'
BESIDE=RUNPATH='$ORIGIN/../lib'
INDIRECT='static int one(void) { return 1; } static void *choose(void) { return one; }
    int chosen(void) __attribute__((ifunc("choose")));'

# dies COMMAND...: by a signal. The inner shell keeps the news of it out of the log.
dies() {
    bash -c 'ulimit -c 0; "$@"; exit' - "$@" >out 2>err
    assertTrue "$* ends by a signal" "[ $? -gt 128 ]"
}

# warns 'RULE SUBJECT|...' ARGUMENT...: these findings, which fail only when warnings do.
warns() {
    finds 0 "$@"
    expect 1 eltool check --fail-on=warning "${@:2}"
}

# returning NAME NUMBER: C for such a function.
returning() {
    echo "int $1(void) { return $2; }"
}

# calling NAME: C for a program whose status is what NAME returns.
calling() {
    echo "int $1(void); int main(void) { return $1(); }"
}

as_stranger() {
    setpriv --reuid=4712 --regid=4712 --clear-groups "$@"
}

# Lets another user into the test's folder.
with_stranger() {
    requires 'the right to become another user' as_stranger true || return
    chmod a+x . "$SHUNIT_TMPDIR" "${SHUNIT_TMPDIR%/*}"
    requires 'a TMPDIR that others can enter' as_stranger test -d "$PWD"
}

# grant setuid|setgid|capability FILE: to a user and a group that own nothing else.
grant() {
    chown 4711:4711 "$2" && chmod 755 "$2" && case $1 in
    setuid) chmod u+s "$2" ;;
    setgid) chmod g+s "$2" ;;
    capability) setcap cap_net_bind_service=p "$2" ;;
    esac
}

with_secure_mode() {
    local privilege
    with_stranger || return
    for privilege in setuid setgid capability; do
        program probe $'#include <sys/auxv.h>\nint main(void) { return !getauxval(AT_SECURE); }'
        grant $privilege probe 2>/dev/null
        requires "a file system that honours $privilege" as_stranger ./probe || return
    done
}

# dist/bin/app, which needs dist/lib/libx.so.1. product [WORD...]
product() {
    library dist/lib/libx.so.1 "$(returning x 0)"
    program dist/bin/app "$(calling x)" dist/lib/libx.so.1 "$@"
}

script() {
    mkdir -p "$(dirname "$1")" && printf '%b\n' "$2" >"$1" && chmod 755 "$1"
}

test_a_program_without_an_interpreter() {
    program app '' -Wl,--no-dynamic-linker
    dies ./app
    finds 1 'start-up PT_INTERP' app
    program app '' -static-pie
    expect 0 ./app
    passes app
}

test_only_a_pie_needs_pt_phdr() {
    program pie '' -fPIE -pie && program fixed '' -no-pie
    overwrite pie "$(segment_offset pie PHDR)" 4 0
    overwrite fixed "$(segment_offset fixed PHDR)" 4 0
    dies ./pie
    finds 1 'start-up PT_PHDR' pie
    expect 0 ./fixed
    passes fixed
}

test_an_entry_point_outside_the_code() {
    program app 'int data = 1;' -Wl,-e,data
    dies ./app
    finds 1 'start-up e_entry' app
    program app 'int data = 1;' -Wl,-e,data -static
    dies ./app
    finds 1 'start-up e_entry' app
    library libx.so 'int data = 1;' -Wl,-e,data
    program app "$(using data)" libx.so "$HERE"
    expect 0 ./app
    passes app libx.so
}

test_dt_init_and_dt_fini_outside_the_code() {
    local tag
    for tag in init fini; do
        library libx.so 'int data = 1; void code(void) {}' "-Wl,-$tag,data"
        program app "$(using code)" libx.so "$HERE"
        dies ./app
        finds 1 "start-up DT_${tag^^}" app
        finds 1 "start-up DT_${tag^^}" libx.so
        library libx.so 'int data = 1; void code(void) {}' "-Wl,-$tag,code"
        expect 0 ./app
        passes app libx.so
    done
}

# An editor that moves .init and leaves DT_INIT has that lead to filler. Here it is led to a trap
# in a note, in a first segment that is executable as a whole.
test_a_section_that_an_editor_has_moved() {
    on_x86_64 || return 0
    library libx.so '__attribute__((section(".note.filler"))) const unsigned filler[4] = {0, 0, 0, 0};' \
        -Wl,-z,noseparate-code
    program app "$(using filler)" libx.so "$HERE"
    cp libx.so patched.so && patchelf --set-rpath "/$(printf 'long%.0s' {1..50})" patched.so
    expect 0 env LD_PRELOAD=./patched.so ./app
    passes patched.so
    overwrite libx.so $(($(dynamic_offset libx.so INIT) + 8)) 8 "$(section_offset libx.so .note.filler)"
    overwrite libx.so "$(section_offset libx.so .note.filler)" 2 0x0b0f
    dies ./app
    finds 1 'start-up DT_INIT' libx.so
}

test_a_static_stub_as_the_interpreter() {
    compile stub 'void _exit(int); void _start(void) { _exit(127); }' -static -nostartfiles
    program app '' "-Wl,--dynamic-linker=$PWD/stub"
    expect 127 ./app
    finds 1 "bad-library $PWD/stub" app
    program usual '' && cp "$(interpreter_of usual)" stub
    expect 0 ./app
    passes app
}

test_an_interpreter_with_a_search_path() {
    program usual '' && cp "$(interpreter_of usual)" loader
    program app '' "-Wl,--dynamic-linker=$PWD/loader"
    expect 0 ./app
    passes app
    patchelf --set-rpath /opt/lib loader
    assertFalse 'a real start' './app 2>/dev/null'
    finds 1 'start-up DT_RUNPATH' app
}

test_relocations_that_glibc_does_not_apply() {
    on_x86_64 || return 0
    local source='static int zero; int *volatile pointer = &zero; int x(void) { return *pointer; }'
    local lld='clang -fuse-ld=lld -nostartfiles'
    compiler=$lld library libx.so "$source"
    program app "$(calling x)" libx.so "$HERE"
    expect 0 ./app
    passes app
    compiler=$lld library libx.so "$source" -Wl,-z,rel
    dies ./app
    finds 1 'start-up DT_REL' app
    compiler=$lld library libx.so "$source" -Wl,--pack-dyn-relocs=android
    dies ./app
    finds 1 'start-up DT_ANDROID_RELA' app
}

# The addend is patched in, since -z mark-plt needs binutils 2.42.
test_musl_adds_the_addend_of_a_slot() {
    on_x86_64 || return 0
    local compiler
    for compiler in gcc musl-gcc; do
        product "$BESIDE"
        expect 0 dist/bin/app
        passes dist
        overwrite dist/bin/app $(($(section_offset dist/bin/app .rela.plt) + 16)) 8 0x400000000000
        mv dist $compiler
    done
    expect 0 gcc/bin/app
    passes gcc
    dies musl-gcc/bin/app
    finds 1 'start-up R_X86_64_JUMP_SLOT' musl-gcc
}

test_an_indirect_function_of_the_program() {
    on_x86_64 || return 0
    local source='int chosen(void); int x(void) { return chosen() - 1; }'
    library libx.so "$source" -Wl,-z,now
    program app "$INDIRECT $(calling x)" libx.so "$HERE"
    expect 127 ./app
    says err IFUNC
    finds 1 'start-up chosen' app
    library libx.so "$source" -Wl,-z,lazy
    expect 0 ./app
    passes app
}

# The last library to load is the first to be relocated, unless it says what it needs.
test_an_indirect_function_of_libm_that_is_bound_too_early() {
    on_x86_64 || return 0
    local source='double cos(double); int x(void) { return cos(0) != 1; }'
    library libx.so "$source" -fno-builtin -Wl,-z,now
    program app "$(calling x)" -lm libx.so "$HERE"
    dies ./app
    finds 1 'start-up cos' app
    library libx.so "$source" -fno-builtin -Wl,-z,now -lm
    expect 0 ./app
    passes app
}

test_an_early_indirect_function_that_survives_is_a_warning() {
    library libfirst.so "$INDIRECT"
    library libx.so 'int chosen(void); int x(void) { return chosen() - 1; }' -Wl,-z,now
    program app "$(calling x)" libfirst.so libx.so "$HERE"
    expect 0 ./app
    says err Relink
    warns 'start-up chosen' app
    program app "$(calling x)" libx.so libfirst.so "$HERE"
    expect 0 ./app
    same '' cat err
    passes app
}

test_a_copy_of_a_protected_variable() {
    on_x86_64 || return 0
    local source='__attribute__((visibility("protected"))) int data;' user='extern int data; int main(void) { return data; }'
    requires 'gcc 12' gcc -mno-direct-extern-access -E -x c /dev/null || return 0
    library libx.so 'int data;'
    program copying "$user" -fno-pic -no-pie libx.so "$HERE"
    program indirect "$user" -fPIC libx.so "$HERE"
    library libx.so "$source" -mno-direct-extern-access -nostartfiles
    expect 127 ./copying
    finds 1 'start-up data' copying
    expect 0 ./indirect
    passes indirect
}

test_address_sanitizer_must_be_first() {
    local runtime options=ASAN_OPTIONS=detect_leaks=0
    library libx.so "$(returning x 0)" -fsanitize=address
    runtime=$(readelf -d libx.so | grep -o 'libasan[^]]*')
    program late "$(calling x)" libx.so "$HERE"
    program first "$(calling x)" -fsanitize=address libx.so "$HERE"
    opening_program opener ''
    expect 1 env $options ./late
    says err 'does not come first'
    finds 1 "start-up $runtime" late
    expect 1 env $options ./opener ./libx.so
    finds 1 "start-up $runtime" --host=opener libx.so
    expect 0 env $options ./first
    passes first libx.so
    expect 0 env $options LD_PRELOAD="$runtime" ./late
    passes --preload="$runtime" late
}

test_secure_mode_distrusts_origin() {
    local privilege compiler
    with_secure_mode || return 0
    for compiler in gcc musl-gcc; do
        for privilege in setuid setgid capability; do
            rm -rf dist && product "$BESIDE"
            expect 0 as_stranger dist/bin/app
            passes dist
            grant $privilege dist/bin/app
            expect 127 as_stranger dist/bin/app
            finds 1 'missing-library libx.so.1' dist
            expect 1 eltool check dist
            says out "${privilege%y}"
        done
    done
}

test_secure_mode_ignores_the_environment() {
    local privilege
    with_secure_mode || return 0
    for privilege in setuid setgid capability; do
        rm -rf dist && product
        expect 0 as_stranger env LD_LIBRARY_PATH="$PWD/dist/lib" dist/bin/app
        passes --library-path="$PWD/dist/lib" dist
        grant $privilege dist/bin/app
        expect 127 as_stranger env LD_LIBRARY_PATH="$PWD/dist/lib" dist/bin/app
        finds 1 'missing-library libx.so.1' --library-path="$PWD/dist/lib" dist
        expect 127 as_stranger env LD_PRELOAD="$PWD/dist/lib/libx.so.1" dist/bin/app
        finds 1 "ignored-preload $PWD/dist/lib/libx.so.1|missing-library libx.so.1" --preload="$PWD/dist/lib/libx.so.1" dist
    done
}

test_secure_mode_keeps_absolute_paths_and_the_origin_of_a_library() {
    with_secure_mode || return 0
    library dist/lib/more/liby.so.1 "$(returning y 0)"
    product "RUNPATH=$PWD/dist/lib" && grant setuid dist/bin/app
    library dist/lib/libx.so.1 'int y(void); int x(void) { return y(); }' dist/lib/more/liby.so.1 RUNPATH='$ORIGIN/more'
    expect 0 as_stranger dist/bin/app
    passes dist
    library dist/lib/libx.so.1 'int y(void); int x(void) { return y(); }' dist/lib/more/liby.so.1 RUNPATH='/$ORIGIN/more'
    expect 127 as_stranger dist/bin/app
    finds 1 'missing-library liby.so.1' dist/bin/app
}

test_in_secure_mode_musl_drops_the_whole_path() {
    with_secure_mode || return 0
    product "RUNPATH=\$ORIGIN:$PWD/dist/lib" && grant setuid dist/bin/app
    expect 0 as_stranger dist/bin/app
    passes dist
    rm -r dist
    compiler=musl-gcc product "RUNPATH=\$ORIGIN:$PWD/dist/lib" && grant setuid dist/bin/app
    expect 127 as_stranger dist/bin/app
    finds 1 'missing-library libx.so.1' dist
}

test_bits_that_give_no_privilege() {
    with_secure_mode || return 0
    product "$BESIDE" && chown 4711:4711 dist/bin/app dist/lib/libx.so.1
    chmod 2745 dist/bin/app && chmod 6755 dist/lib/libx.so.1
    expect 0 as_stranger dist/bin/app
    passes dist
}

test_the_mode_of_a_member_makes_it_secure() {
    local mode
    product "$BESIDE"
    for mode in 755 4755 2755; do tar -C dist -cf $mode.tar --mode=$mode bin/app lib/libx.so.1; done
    passes 755.tar
    finds 1 'missing-library libx.so.1' 4755.tar
    finds 1 'missing-library libx.so.1' 2755.tar
}

test_the_capabilities_of_a_member_make_it_secure() {
    product "$BESIDE"
    requires 'the right to set capabilities' grant capability dist/bin/app || return 0
    tar_of dist --xattrs --xattrs-include='*' >gnu.tar
    bsdtar -C dist --format=pax -cf bsd.tar .
    tar_of dist >without.tar
    finds 1 'missing-library libx.so.1' gnu.tar
    finds 1 'missing-library libx.so.1' bsd.tar
    passes without.tar
}

test_unreadable_library() {
    product "$BESIDE" && chmod 640 dist/lib/libx.so.1 && pack dist dist.tar
    finds 0 'unreadable-library libx.so.1' dist
    warns 'unreadable-library libx.so.1' dist.tar
    chmod 750 dist/bin/app
    passes dist
    chmod 755 dist/bin/app && chmod 444 dist/lib/libx.so.1
    library dist/lib/libspare.so.1 '' && chmod 600 dist/lib/libspare.so.1
    passes dist
    with_stranger || return 0
    expect 0 as_stranger dist/bin/app
    chmod 640 dist/lib/libx.so.1
    expect 127 as_stranger dist/bin/app
}

test_an_unreadable_plugin() {
    opening_program dist/app "$(defining api)" && library dist/plugin.so "$(using api)"
    passes dist
    chmod 600 dist/plugin.so
    warns 'unreadable-library plugin.so' dist
    with_stranger || return 0
    expect 1 as_stranger dist/app dist/plugin.so
}

test_a_program_without_an_execute_bit() {
    program dist/bin/app '' && install -D -m 644 dist/bin/app dist/tests/cabin/sample
    library dist/bin/libx.so '' && chmod 644 dist/bin/libx.so
    passes dist
    install -D -m 644 dist/bin/app dist/sbin/tool
    expect 126 dist/sbin/tool
    finds 0 'unrunnable tool' dist
    finds 1 'unrunnable tool' --enable=unrunnable dist
    rm dist/sbin/tool && mv dist/tests/cabin dist && finds 0 'unrunnable sample' dist
    mv dist/cabin/sample dist/cabin/helper && pack dist/cabin p.{npm.tgz,tar} && finds 0 'unrunnable helper|unrunnable helper' p.npm.tgz p.tar
    declares='"bin": {"run": "./helper"}' pack dist/cabin p.npm.tgz && pack dist/cabin p.jar && passes p.npm.tgz p.jar
}

test_a_static_program_for_another_machine() {
    on_x86_64 || return 0
    program dist/bin/app '' && program dist/bin/native '' -static
    compiler=$(for_machine i386-linux-gnu) compile dist/bin/narrow "$(defining _start)" -static
    compiler=$(for_machine aarch64-linux-gnu) compile dist/share/foreign "$(defining _start)" -static
    passes dist
    mv dist/share/foreign dist/bin
    warns 'unrunnable AArch64' dist
}

test_a_script_that_cannot_start() {
    program dist/bin/app '' && script dist/share/template '#!/absent/sh'
    script dist/bin/sound '#! /bin/sh -e\n# a later line\r'
    expect 0 dist/bin/sound
    passes dist
    script dist/bin/tool '#!/absent/sh'
    expect 127 env dist/bin/tool
    warns 'unrunnable /absent/sh' dist
    script dist/bin/tool '#!/bin/sh\r'
    expect 127 env dist/bin/tool
    warns 'unrunnable #!' dist
    script dist/bin/tool '#!/usr/bin/env sh\r'
    expect 127 env dist/bin/tool
    warns 'unrunnable #!' dist
}

test_a_link_that_leads_nowhere() {
    make_root root && program root/usr/bin/app ''
    ln -s app root/usr/bin/near && ln -s /usr/bin/app root/usr/bin/far && ln -s absent root/usr/elsewhere
    passes root/usr
    passes --root=root root/usr
    ln -s /bin/sh root/usr/bin/shell
    passes root/usr
    warns 'unrunnable /bin/sh' --root=root root/usr
    ln -s gone root/usr/bin/tool
    warns 'unrunnable gone' root/usr
}

test_two_versions() {
    library dist/libv.so.1 "$(returning version 1)" && library dist/libv.so.2 "$(returning version 2)"
    library dist/libuser.so.1 'int version(void); int user(void) { return version(); }' dist/libv.so.2 "$HERE"
    program dist/app "$(calling user && using version)" dist/libv.so.1 dist/libuser.so.1 "$HERE"
    expect 1 dist/app
    finds 0 'two-versions libv.so.2' --disable=duplicate-symbol,unused-library dist
    library dist/libv.so.1 "$(returning unrelated 1)"
    program dist/app "$(calling user && using unrelated)" dist/libv.so.1 dist/libuser.so.1 "$HERE"
    expect 2 dist/app
    passes dist
}

test_two_versions_in_two_processes() {
    local major
    for major in 1 2; do
        library dist/libv.so.$major "$(returning version $major)"
        program dist/app$major "$(calling version)" dist/libv.so.$major "$HERE"
        expect $major dist/app$major
    done
    passes dist
}

test_captured_symbol() {
    local host='#include <dlfcn.h>
        int main(int n, char **a) { return ((int (*)(void))dlsym(dlopen(a[1], RTLD_NOW), "run"))(); }'
    library dist/libparse.so.1 "$(returning parse 2)"
    library dist/plugin.so 'int parse(void); int run(void) { return parse(); }' dist/libparse.so.1 "$HERE"
    program dist/app "$host $(returning parse 1)" -rdynamic
    expect 1 dist/app dist/plugin.so
    finds 0 'captured-symbol parse' --disable=duplicate-symbol,unused-library --host=dist/app dist/plugin.so
    program dist/app "$host $(returning parse 1)"
    expect 2 dist/app dist/plugin.so
    passes --host=dist/app dist/plugin.so
    program dist/app "$host $(using parse)" dist/libparse.so.1 "$HERE"
    expect 2 dist/app dist/plugin.so
    passes --host=dist/app dist/plugin.so
    library dist/libother.so.1 "$(returning parse 3)"
    program dist/app "$host $(using parse)" dist/libother.so.1 "$HERE"
    expect 3 dist/app dist/plugin.so
    warns 'captured-symbol parse' --disable=duplicate-symbol,unused-library --host=dist/app dist/plugin.so
}

test_unused_copy() {
    local source='const char *zlibVersion(void); int main(void) { return *zlibVersion() != 0; }'
    library dist/lib/libz.so.1 'const char *zlibVersion(void) { return ""; }'
    program dist/bin/app "$source" dist/lib/libz.so.1
    expect 1 dist/bin/app
    finds 0 'unused-copy libz.so.1' dist
    passes --provided=libz.so.1 dist
    program dist/bin/app "$source" dist/lib/libz.so.1 "$BESIDE"
    expect 0 dist/bin/app
    passes dist
    program dist/bin/app "$source" dist/lib/libz.so.1
    mkdir -p dist/share/other/product && mv dist/lib dist/share/other/product
    passes dist
}

test_bind_now_counts_slots() {
    on_x86_64 || return 0
    local source='int getpid(void); int x(void) { return getpid(); }'
    library lazy.so "$source" -Wl,-z,lazy && library now.so "$source" -Wl,-z,now
    library slotless.so "$source" -Wl,-z,lazy -fno-plt
    same 0 exits 1 grep -c 'JUMP_SLOT\|NOW' <(readelf -rdW slotless.so)
    finds 1 'bind-now DF_BIND_NOW' --enable=bind-now lazy.so
    passes --enable=bind-now now.so slotless.so
}

test_relro_counts_slots() {
    local source='int getpid(void); int x(void) { return getpid(); }' size
    library open.so "$source" -Wl,-z,norelro && library bare.so 'int data = 1;' -Wl,-z,norelro -nostdlib
    library full.so "$source" -Wl,-z,relro,-z,now && library lazy.so "$source" -Wl,-z,relro,-z,lazy
    finds 1 'relro PT_GNU_RELRO' --enable=relro open.so
    passes --enable=relro bare.so full.so lazy.so
    # The loader rounds the end down, so one byte less leaves the last page writable.
    size=$(($(segment_offset full.so GNU_RELRO) + 40))
    overwrite full.so $size 8 $(($(read_integer full.so $size 8) - 1))
    finds 1 'relro PT_GNU_RELRO' --enable=relro full.so
}

. shunit2
