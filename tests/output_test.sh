#!/bin/bash
# Names that change while they are written, pipes that do not block, and options that write a file.
# shellcheck source=tests/common.sh
. "$(dirname "$0")/common.sh"

# Each option that writes a file. The file's name is to be added, and inputs builds what they read.
WRITERS=('shim libx.so --output=' 'cuda-table --builtin --output=' 'check app --write-waivers=')

inputs() {
    local i needs=()
    for i in {1..30}; do needs+=("+libabsent$i.so"); done
    library libx.so 'void f(void) {}'
    program app '' "${needs[@]}"
    mkdir d
}

# writes WRITER FILE: runs $eltool, by default the one under test.
writes() {
    local words
    read -ra words <<<"$1$2"
    "${eltool:-eltool}" "${words[@]}"
}

test_a_name_that_is_overwritten_stays_escaped() {
    with_library names -I"$TOP/cmd" "$FIXTURES/overwritten_names.c" \
        "$BUILD"/cmd/output/{buffer,demangle,descriptor,escape,layout,memory,rows,table,text}.o -liberty
    expect 0 ./names
}

test_members_of_one_name_keep_their_own_cells() {
    local letter
    for letter in a b c; do
        compile member.o "__attribute__((section(\".$letter\"))) int x, *p = &x;" -c -fPIC
        ar q libx.a member.o 2>/dev/null
    done
    expect 0 eltool symbols --match=x --format=tsv --columns=section libx.a
    same '.a|.b|.c' cat out
}

# The relative relocations come first, and the longer type and the import only after them.
test_a_long_table_keeps_its_columns_in_a_pipe() {
    library libx.so "int puts(const char *); int f(void) { return puts(\"\"); }
        static char c; char *many[] = { $(yes '&c,' | head -n 9000 | tr -d '\n') };"
    eltool relocs libx.so >table
    same 1 wc -l < <(awk '{ print index($0, " " $3 " ") }' table | sort -u)
    same "$(readelf -rW libx.so | grep -c ' R_')" grep -c ' R_' table
}

test_a_pipe_that_does_not_block_gets_all_output() {
    local command
    program full_pipe @full_pipe.c -D_GNU_SOURCE
    forge relocations=20000 >libx.so
    for command in 'relocs --raw libx.so' 'relocs --raw -j2 libx.so libx.so' --help --version \
        'check --list-rules' 'cuda-table --builtin' 'cuda-table --builtin -o /dev/fd/1'; do
        # shellcheck disable=SC2086 # a command and its words
        eltool $command >wanted && expect 0 ./full_pipe 1 eltool $command
        assertTrue "$command" '[ -s out ] && cmp wanted out'
    done
}

test_a_pipe_that_does_not_block_gets_all_messages() {
    local command
    program full_pipe @full_pipe.c -D_GNU_SOURCE
    for command in 'needed absent' 'needed --no-such-option' 'shim absent' 'load absent'; do
        # shellcheck disable=SC2086 # a command and its words
        command eltool $command 2>wanted || expect $? ./full_pipe 2 eltool $command
        assertTrue "$command" '[ -s err ] && cmp wanted err'
    done
}

test_no_binary_is_overwritten() {
    local writer file
    inputs
    cp libx.so d/whole
    head -c 20 libx.so >d/truncated
    head -c 3 libx.so >d/stump
    cp libx.so d/damaged && overwrite d/damaged 4 4 0
    compile member.o '' -c && ar rc d/archive member.o && ar rcT d/thin member.o
    ln -s whole d/link
    cp -a d before
    for writer in "${WRITERS[@]}"; do
        for file in whole truncated stump damaged link; do
            refuses "would overwrite the ELF file d/$file" writes "$writer" d/$file
        done
        refuses 'would overwrite the static archive' writes "$writer" d/archive
        refuses 'would overwrite the static archive' writes "$writer" d/thin
        refuses 'would overwrite the ELF file' writes "$writer" /dev/fd/7 7<>d/whole
    done
    expect 0 diff -r --no-dereference before d
}

test_a_file_that_cannot_be_read_is_not_overwritten() {
    library libx.so ''
    chmod 111 libx.so
    # In a user namespace that maps no user, root has no more rights than any owner.
    local without_rights=()
    [ ! -r libx.so ] || without_rights=(unshare -U)
    requires 'a user who is not root' "${without_rights[@]}" eltool --version || return 0
    refuses 'may be an ELF file' "${without_rights[@]}" eltool cuda-table --builtin -o libx.so
}

test_a_bad_output_is_told_before_the_work() {
    local writer
    library libx.so ''
    ln -s loop loop
    for writer in 'shim absent --output=' 'cuda-table --driver=absent --output=' 'check absent --write-waivers='; do
        refuses 'would overwrite' writes "$writer" libx.so
        does_not_say err absent
        refuses 'cannot be written: Is a directory' writes "$writer" .
        refuses 'cannot be written: No such file' writes "$writer" nowhere/file
        refuses 'cannot be written: Too many levels' writes "$writer" loop
    done
}

test_links_and_permissions_stay() {
    local writer
    inputs
    mkdir d/e && ln -s e/second d/first && ln -s ../file d/e/second
    for writer in "${WRITERS[@]}"; do
        rm -f d/file
        writes "$writer" - >wanted
        expect 0 writes "$writer" d/first
        expect 0 cmp wanted d/file
        : >d/file && chmod 640 d/file
        expect 0 writes "$writer" d/first
        expect 0 cmp wanted d/file
        same 640 stat -c %a d/file
        assertTrue '[ -L d/first ] && [ -L d/e/second ]'
    done
}

test_the_longest_name_can_be_written() {
    expect 0 eltool cuda-table --builtin -o "$(printf 'n%.0s' {1..255})"
}

test_devices_and_descriptors_are_not_replaced() {
    mkfifo pipe
    eltool cuda-table --builtin >wanted
    timeout 120 cat pipe >got &
    expect 0 eltool cuda-table --builtin -o pipe
    wait $!
    assertTrue '[ -p pipe ] && cmp wanted got'
    ln -s /dev/fd/7 link
    expect 0 eltool cuda-table --builtin -o link 7>>got
    expect 0 cmp got <(cat wanted wanted)
}

with_small_files() {
    (ulimit -f 1 && "$@")
}

# The status is told by a shell of its own, which keeps this one from reporting the signal.
with_troubled_disk() {
    (LD_PRELOAD=./libtroubled.so eltool=$PLAIN "$@"; exit)
}

test_a_failed_write_leaves_nothing() {
    local writer file
    inputs
    library libtroubled.so @troubled_disk.c
    echo '# old' >d/old && ln -s nowhere d/link
    for writer in "${WRITERS[@]}"; do
        for file in d/{old,new,link}; do
            refuses 'File too large' with_small_files writes "$writer" "$file"
            refuses 'No space left' with_troubled_disk writes "$writer" "$file"
        done
    done
    same 'link|old' ls -A d
    same '# old' cat d/old
}

test_an_interrupt_leaves_no_temporary_file() {
    local writer signal
    inputs
    library libtroubled.so @troubled_disk.c
    for writer in "${WRITERS[@]}"; do
        writes "$writer" - >wanted
        # SIGINT is left out, since a suite that runs in the background inherits it as ignored.
        for signal in "$(kill -l TERM)" "$(kill -l USR1)"; do
            rm -f d/file
            INTERRUPT=$signal expect $((128 + signal)) with_troubled_disk writes "$writer" d/file
            same file ls -A d
            expect 0 cmp wanted d/file
        done
    done
}

test_a_message_is_wrapped_on_a_terminal_and_one_line_in_a_log() {
    TERM=dumb exits 2 script -qec 'eltool check --profile=unknown .' /dev/null | tr -d '\r' >terminal
    says terminal musllinux_1_2
    same '' exits 1 grep '.\{81\}' terminal
    expect 2 eltool check --profile=unknown .
    same 1 grep -c 'unknown profile.*musllinux_1_2' err
}

test_no_file_takes_the_place_of_a_closed_stream() {
    program tree/app '' && tar -C tree -czf tree.tgz .
    exits 2 eltool roles tree.tgz >&- 2>err
    says err 'standard output: Bad file descriptor'
    exits 2 eltool roles tree.tgz <&- >&- 2>&-
    exits 0 eltool roles tree.tgz <&- 2>&- >out
    says out app
}

. shunit2
