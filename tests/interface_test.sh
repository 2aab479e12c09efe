#!/bin/bash
# What every command shares: files of every kind, formats, options and exit statuses.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

test_files_that_are_not_loadable_name_the_cause() {
    library libx.so 'int x;'
    echo 'GROUP ( /lib/libc.so.6 /usr/lib/libc_nonshared.a )' >libc.so
    echo '#!/bin/sh' >script
    head -c 3000 libx.so >cut.so
    objcopy --only-keep-debug libx.so debug
    : >empty && mkfifo fifo && gzip -k libx.so
    local command
    for command in needed symbols gnuhash relocs layout; do
        refuses 'libc.so: is a linker script, not ELF; it points to /lib/libc.so.6' eltool $command libc.so
        refuses 'script: is a script for /bin/sh' eltool $command script
        refuses 'cut.so: is truncated' eltool $command cut.so
        refuses 'debug: holds only debug information' eltool $command debug
        refuses 'empty: is empty' eltool $command empty
        refuses 'fifo: is a pipe' eltool $command fifo
        refuses 'unpack it first' eltool $command libx.so.gz
        refuses 'absent: No such file' eltool $command absent
    done
    same x rows name symbols --static --match=x debug
}

test_static_programs() {
    local kind
    for kind in -static -static-pie; do
        program app '' $kind
        expect 0 eltool needed app
        says out 'app is statically linked'
        same '' rows name needed app
        expect 0 eltool relocs app
        same "$(readelf -rW app | grep -c '^0000')" wc -l < <(rows offset relocs --raw app)
    done
}

test_a_library_with_an_interpreter() {
    lists_alike 0 "$(ldd /bin/true | awk '/libc.so/ { print $3 }')"
}

test_a_folder_is_walked_in_order_without_links() {
    library tree/b/lib2.so '' +liba.so -nostdlib
    library tree/a.so '' +liba.so -nostdlib
    library tree/c.so '' +liba.so -nostdlib
    echo text >tree/notes && ln -s a.so tree/link.so && ln -s .. tree/b/up && mkfifo tree/fifo
    gcc -c -x c /dev/null -o tree/object.o
    expect 0 eltool needed --direct --format=tsv --columns=file tree
    same 'tree/a.so|tree/b/lib2.so|tree/c.so' cat out err
}

test_one_bad_file_does_not_stop_the_others() {
    program good ''
    program broken '' +libabsent.so
    expect 1 eltool needed good broken
    expect 2 eltool needed --format=tsv --columns=file absent good broken
    same 'good|broken' uniq out
}

test_names_from_a_list() {
    program 'one é' '' && cp 'one é' $'two\nlines' && cp 'one é' ./-dash
    files() { rows file needed --direct "$@" | uniq; }
    same 'one é|-dash' files --files-from=- <<<$'one é\r\n\n-dash'
    same 'two\nlines' files -0 --files-from=<(printf 'two\nlines\0')
    same '-dash' files -- -dash
    refuses 'absent: No such file' eltool needed --files-from=absent
}

test_formats_share_their_columns() {
    library libx.so 'int x[2];' -nostdlib
    same $'size\tname\tversion|8\tx\t-' eltool symbols libx.so --format=tsv --header --columns=size,name,version
    same '{"name":"x","version":null,"size":8}' eltool symbols --format=json --columns=name,version,size libx.so
    same 'NAME  SIZE|x        8' eltool symbols --columns=name,size libx.so
    keys() { eltool "$@" --format=json | sed -n 1p | jq -r 'keys_unsorted | join(" ")'; }
    same 'file name path found_by needed_by' keys needed /bin/true
    same 'file name version default type bind visibility section value size' keys symbols libx.so
    same 'file object symbol version provider status' keys symbols --bindings /bin/true
    same 'file symbol hash result index probes' keys gnuhash libx.so x
    same 'file object offset type symbol version addend action provider value' keys relocs /bin/true
    same 'file offset type symbol version addend section' keys relocs --raw /bin/true
    same 'name per_thread since symbol' keys cuda-table --builtin
}

test_names_stay_text() {
    library libx.so 'int abcdefghijklmnopqrst;' -nostdlib
    rename_symbol libx.so abcdefghijklmnopqrst $'\t\n\\"\e[1m\xffé\xc2\x9b\xed\xa0\x80*/<&'
    same '\t\n\\"\x1b[1m\xffé\xc2\x9b\xed\xa0\x80*/<&' rows name symbols libx.so
    same $'\t\n\\"\e[1m\\xffé\\xc2\\x9b\\xed\\xa0\\x80*/<&' jq -r .name <(eltool symbols --format=json libx.so)
    eltool symbols libx.so >text
    does_not_say text $'\e'
}

test_colour() {
    eltool needed /bin/true >plain
    does_not_say plain $'\e'
    NO_COLOR=1 eltool needed --color /bin/true >forced
    says forced $'\e['
    TERM=xterm exits 0 script -qec 'eltool needed /bin/true' /dev/null >terminal
    says terminal $'\e[1m'
    TERM=xterm NO_COLOR=1 exits 0 script -qec 'eltool needed /bin/true' /dev/null >terminal
    does_not_say terminal $'\e[1m'
}

test_mistakes_get_suggestions() {
    refuses "did you mean 'needed'" eltool neded x
    refuses "did you mean '--bindings'" eltool symbols --bidnings x
    refuses "did you mean 'found_by'" eltool needed --columns=found-by x
    refuses "unknown format 'xml'" eltool needed --format=xml x
    refuses 'does not go with' eltool symbols --bindings --duplicates x
    refuses 'needs a whole number' eltool needed -j0 x
    refuses 'name a file' eltool needed
}

test_a_full_disk_is_an_error_and_a_closed_pipe_is_quiet() {
    exits 2 eltool symbols /bin/ls >/dev/full 2>err
    says err 'No space left'
    exits 141 env --default-signal=PIPE eltool relocs --all /bin/bash 2>err | head -n 1 >/dev/null
    exits 2 env --ignore-signal=PIPE eltool relocs --all /bin/bash 2>>err | head -n 1 >/dev/null
    same '' cat err
}

test_the_output_does_not_depend_on_the_threads() {
    local i
    mkdir tree
    program broken '' +libabsent.so
    for i in {1..100}; do cp broken "tree/$i.a" && cp /bin/true "tree/$i.b"; done
    cp /bin/bash tree/50.c && head -c 999 /bin/bash >tree/70.c
    exits 2 eltool symbols --bindings -j1 tree >one 2>&1
    exits 2 eltool symbols --bindings -j8 tree >eight 2>&1
    assertTrue 'the same output' 'cmp one eight'
}

# As eu-strip makes it: the program headers stay, and only the sections say that the code is gone.
test_the_debug_file_of_a_static_program() {
    on_x86_64 || return 0
    program app '' -static
    local text
    text=$(readelf -SW app | sed -n 's/^ *\[ *\([0-9]*\)\] \.text .*/\1/p')
    overwrite app $(($(read_integer app 40 8) + 64 * text + 4)) 4 8
    refuses 'holds only debug information' eltool needed app
}

test_output_to_a_descriptor_keeps_what_is_there() {
    echo earlier >log
    eltool cuda-table --builtin -o /dev/fd/3 3>>log
    eltool cuda-table --builtin -o /dev/stderr 2>>log
    assertTrue 'cmp log <(echo earlier; eltool cuda-table --builtin; eltool cuda-table --builtin)'
    program app '' +libabsent.so
    exits 0 timeout 120 eltool check --write-waivers=/dev/stdout app | cat >out
    says out libabsent.so
}

test_usual_slips_get_a_hint() {
    program bin/app ''
    make_root root && cp bin/app root/inside
    PATH=$PATH:$PWD/bin refuses "did you mean $PWD/bin/app?" eltool needed app
    refuses 'did you mean root/inside?' eltool needed --root=root /inside
    does_not_say err warning
    refuses 'ldconfig -p' eltool shim libabsent.so.1
    refuses 'did you mean --color=never?' eltool needed --color never bin/app
    refuses 'the file comes before' eltool calls some_function bin/app
    refuses "did you mean '--format=json'" eltool needed --json bin/app
    refuses 'but symbols has' eltool needed --bindings bin/app
    refuses 'eltool needed FILE' eltool ldd bin/app
    refuses absent eltool check --host=absent bin/app bin/app
    same 1 wc -l <err
    compile x.o 'int x;' -c
    refuses '--raw lists' eltool relocs x.o
}

test_a_plain_no_says_what_to_try() {
    program bin/app ''
    mkdir empty
    local case
    for case in '1|mangled|symbols --lookup=a::b bin/app' '1|without the version|gnuhash bin/app a@B' \
        '0|leave out the @|symbols --match=a@B bin/app' '1|did you mean|needed --why=c.so bin/app' \
        '1|no file loads libq|needed --why=libq bin' '1|no file reaches q|calls bin q' '0|no ELF program|needed empty'; do
        # shellcheck disable=SC2086 # a command line
        expect "${case%%|*}" eltool ${case##*|}
        says err "$(cut -d '|' -f 2 <<<"$case")"
    done
}

test_each_row_has_its_colour() {
    library libx.so 'extern int a, b, c; int *p[] = {&a, &b, &c};' -nostdlib
    same 3 grep -c 'mmissing' <(exits 1 eltool symbols --bindings --color=always --columns=symbol,status libx.so)
}

. shunit2
