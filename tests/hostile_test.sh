#!/bin/bash
# Files that are huge, special or changing, and a machine that fails.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

test_devices_pipes_and_loops_are_never_opened() {
    mkfifo libfifo.so
    ln -s loop.so loop.so
    library libx.so '' +/dev/zero +libfifo.so +loop.so RUNPATH='$ORIGIN'
    expect 1 confined needed libx.so
    says out '/dev/zero is a device'
    says out 'is a pipe'
    refuses 'Too many levels' confined needed loop.so
    refuses 'Too many levels' confined needed --root=. loop.so
}

test_an_unreadable_folder() {
    library tree/a/libx.so '' +liba.so -nostdlib
    library tree/b/libx.so '' +libb.so -nostdlib
    chmod 0 tree/a
    local unprivileged=()
    [ "$(id -u)" != 0 ] || unprivileged=(setpriv '--bounding-set=-dac_override,-dac_read_search')
    refuses 'tree/a: Permission denied' "${unprivileged[@]}" eltool needed --direct tree
    says out libb.so
    chmod 700 tree/a
}

test_a_plugin_of_an_unknown_machine() {
    program host @opener.c
    library libx.so @every_relocation.c
    overwrite libx.so 18 2 9999
    local command
    for command in needed 'symbols --bindings' relocs layout 'check --enable=all --profile=manylinux_2_34'; do
        # shellcheck disable=SC2086 # a command and its options
        expect 1 eltool $command --host=host libx.so
    done
}

# The pipe holds the program in the middle of the table while the file is cut.
test_a_file_that_shrinks() {
    forge relocations=500000 >libx.so
    library liby.so 'int y, *p = &y;'
    "$PLAIN" relocs --raw --format=tsv -j1 libx.so liby.so 2>err | { read -r && : >libx.so && tail -n 1 >out; }
    assertEquals 2 "${PIPESTATUS[0]}"
    says err 'libx.so: it or one of its libraries shrank'
    says out liby.so
}

test_a_file_that_shrinks_under_shim() {
    library libcut.so @cutting_reads.c
    library libx.so 'char large[1 << 20] = {1}; void f(void) {}'
    refuses shrank env LD_PRELOAD=./libcut.so "$PLAIN" shim libx.so
}

test_a_small_file_that_shrinks_before_it_is_read_whole() {
    library libcut.so @cutting_reads.c
    local command
    for command in symbols 'relocs --raw'; do
        library libx.so 'void f(void) {}'
        # shellcheck disable=SC2086 # a command and its option
        refuses 'libx.so: changed while' env LD_PRELOAD=./libcut.so "$PLAIN" $command libx.so
    done
}

test_a_library_that_is_overwritten() {
    local style
    for style in gnu sysv; do
        # Whole pages, so that nothing but the library's own care ends a string.
        library libx.so "$(printf 'void *malloc(unsigned long); void *f%d(void) { return malloc(1); }' {1..2000})
            void (*table[])() = {$(printf '(void (*)())f%d, ' {1..2000})};" \
            -Wl,--hash-style=$style VERSIONS='V1 { *; };'
        truncate -s %4096 libx.so
        library user.so 'void *f7(void), *(*use)(void) = f7;' libx.so RUNPATH='$ORIGIN'
        host @api/overwritten.c
    done
}

test_two_thousand_nested_folders_on_a_small_stack() {
    local deep
    deep=$(printf 'd/%.0s' {1..2000})
    library "${deep}x.so" 'int x;' -nostdlib
    on_small_stack() { (ulimit -s 128 && exec "$PLAIN" "$@"); }
    same "${deep}x.so" on_small_stack symbols --format=tsv --columns=file d
    same '' on_small_stack check --baseline=d d
    rm -rf d
}

test_many_threads_in_a_small_address_space() {
    library libbig.so 'int big;' -nostdlib
    truncate -s 300M libbig.so
    library user.so 'extern int big; int *use = &big;' -nostdlib +libbig.so RUNPATH="$PWD"
    mkdir tree && seq -f tree/%.0f.so 500 | xargs -n 1 ln user.so
    same '' confined check -j64 tree
}

# Each would fit by itself, but not beside those before it.
test_earlier_files_leave_room_in_the_address_space() {
    local i
    for i in {1..6}; do
        library "$i/libbig.so" 'int big;' -nostdlib
        truncate -s 300M "$i/libbig.so"
        library "$i/user.so" 'extern int big; int *use = &big;' -nostdlib +libbig.so RUNPATH='$ORIGIN'
    done
    same '' confined check -j1 {1..6}/user.so
}

# survives_failing_allocations COMMAND...: each gives its usual answer, or status 2 and a message.
survives_failing_allocations() {
    local command status usual i
    library libfailing.so @failing_malloc.c
    for command; do
        # shellcheck disable=SC2086 # a command, its option and its file
        for ((i = 0; ; i++)); do
            rm -f failed
            FAIL_AT=$i LD_PRELOAD=./libfailing.so "$PLAIN" $command >out 2>err
            status=$?
            ((i)) || { usual=$status && mv out usual && continue; }
            [ -f failed ] || break
            if [ $status = 2 ]; then [ -s err ]; else [ $status = "$usual" ] && cmp -s out usual; fi ||
                { fail "$command gave status $status, or another answer, when allocation $i failed"; break; }
        done
        assertTrue "$command allocates" "[ $i -gt 5 ]"
    done
}

test_each_allocation_may_fail() {
    library libx.so @every_relocation.c +libabsent.so
    compile member.o @every_relocation.c -c -fPIC && ar rcs libx.a member.o
    objcopy --only-keep-debug libx.so libx.debug
    survives_failing_allocations {needed,symbols,'symbols --bindings','relocs --summary',layout,gnuhash,'check --enable=all --cpu=x86-64 --gpu=T4'}' libx.so' \
        'symbols libx.a' 'relocs --raw libx.a' 'symbols --static libx.debug'
}

test_each_allocation_of_a_survey_may_fail() {
    troubled_product dist
    echo 'waive missing-symbol dist/old/plugin.so api the host has it' >policy
    expect 0 eltool roles dist
    expect 1 eltool check dist
    # A small root, for all of its libraries are read to explain a missing symbol.
    make_root root && install -D {,root}"${LIBC%/*}/libm.so.6" && cp /bin/true .
    survives_failing_allocations {roles,'check --policy=policy','check --write-waivers'}' -j1 --root=root dist' \
        'check -j1 --root=root --host=dist/bin/app --host=true dist/old dist/new' 'needed --runtime dist/bin/app'
}

# The loader and libarchive end the process when some of their own allocations fail.
test_each_allocation_for_a_package_may_fail() {
    library tree/usr/lib/libx.so.1.0 'int x;' -nostdlib SONAME=libx.so.1 +libabsent.so
    pack tree p.{tar,tar.gz,deb} p-manylinux2014_"$(uname -m)".whl
    oci_layout image 'Cmd: ["absent"]' p.tar.gz
    FAIL_OWN=1 survives_failing_allocations 'symbols -j1 p.tar' 'check -j1 p.deb' 'check -j1 p-*.whl' 'check -j1 image' \
        'requires -j1 p.tar.gz'
}

test_a_million_symbols_and_five_million_relocations() {
    on_x86_64 || return 0
    forge symbols=1000000 relocations=4000000 >libx.so
    same 1000000 wc -l < <(confined symbols --bindings --format=tsv libx.so)
    same 5000000 wc -l < <(confined relocs --format=tsv --columns=offset libx.so)
}

test_two_thousand_libraries_each_in_its_own_folder() {
    forge >empty.so
    mkdir d{0..1999}
    local i
    for i in {0..1999}; do echo "d$i/lib$i.so"; done | xargs -n 200 sh -c 'tee "$@" <empty.so' sh >/dev/null
    forge needs=2000 folders=2000 >libx.so
    expect 0 confined needed --format=tsv libx.so
    same 2000 wc -l <out
}

test_fifty_thousand_files() {
    forge symbols=1 >libx.so
    mkdir tree && (cd tree && seq 50000 | xargs -n 200 sh -c 'tee "$@" <../libx.so' sh >/dev/null)
    same 50000 wc -l < <(confined symbols --bindings --format=tsv tree)
}

in_64_mib() {
    (ulimit -d 65536 && judged "$PLAIN" "$@")
}

test_thirty_thousand_files_are_checked_in_little_memory() {
    forge symbols=1 >libx.so
    mkdir tree && (cd tree && seq 30000 | xargs -n 200 sh -c 'tee "$@" <../libx.so' sh >/dev/null)
    same '' in_64_mib check -j1 tree
}

# By themselves the plugins lack half a million symbols.
test_what_the_host_explains_takes_little_memory() {
    opening_program dist/app "$(defining api_{1..5000})"
    library plugin.so "$(using api_{1..5000})"
    seq -f dist/%.0f.so 100 | xargs -n 1 cp plugin.so
    expect 0 dist/app dist/*.so
    same '' in_64_mib check -j1 dist
}

test_tables_beyond_4_gib() {
    forge symbols=3 >small.so
    cp small.so libx.so
    dd if=small.so of=libx.so bs=1M seek=5120 status=none
    overwrite libx.so $(($(segment_offset small.so LOAD) + 8)) 8 $((5120 << 20))
    overwrite libx.so 4096 8 0
    same 's1 bound|s2 bound|s3 bound' rows symbol,status symbols --bindings libx.so
}

test_progress_is_shown_on_a_terminal_only() {
    forge relocations=20000 >libx.so
    local slow='set -o pipefail; eltool relocs --raw -j1 libx.so libx.so libx.so | { sleep 1.5 && cat >/dev/null; }'
    SHELL=$BASH exits 0 script -qec "$slow" /dev/null >terminal
    says terminal ' of 3 files'
    same '' bash -c "{ $slow; } 2>&1"
}

test_progress_is_shown_during_a_slow_walk() {
    library libslow.so @slow_folder.c
    mkdir -p tree/a tree/b/{1..600} && cp libslow.so tree/a
    exits 0 script -qec "LD_PRELOAD=./libslow.so '$PLAIN' needed -j1 tree" /dev/null >terminal
    says terminal '0 of 1+ files'
}

. shunit2
