#!/bin/bash
# What is opened at run time. The program is really run, and the loader says what it has opened.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"
HERE=RUNPATH='$ORIGIN'

# at_run_time COLUMNS ARGUMENT...: the rows that --runtime adds.
at_run_time() {
    rows "kind,$1" needed --runtime "${@:2}" | sed -n 's/^runtime //p'
}

# opens_alike PROGRAM: it succeeds, and has then loaded just the libraries that are listed.
opens_alike() {
    expect 0 env LD_DEBUG=libs "$1"
    assertEquals "libraries of $1" "$(sed -n 's/.*calling init: //p' err | xargs realpath | sort)" \
        "$(rows path needed --runtime "$1" | grep -vx -- - | xargs realpath | sort)"
}

new_root() {
    requires 'chroot or user namespaces' as_root chroot / true && make_root root
}

test_a_name_is_searched_for_as_its_opener_would() {
    empty_libraries own/libpart.so.1 other/libpart.so.1
    library libopener.so "$(calling_dlopen run libpart.so.1)" RUNPATH='$ORIGIN/own'
    program app 'int run(void); int main(void) { return run(); }' libopener.so RUNPATH='$ORIGIN:$ORIGIN/other'
    opens_alike ./app
    same 'libpart.so.1 runpath name' at_run_time name,found_by,evidence app
    assertEquals libopener.so "$(basename "$(at_run_time needed_by app)")"
    expect 0 eltool needed app
    does_not_say out libpart
    expect 0 eltool needed --runtime app
    says out libpart.so.1
}

test_the_runpath_of_the_program_does_not_serve_its_library() {
    empty_libraries libpart.so.1
    library libopener.so "$(calling_dlopen run libpart.so.1)"
    program app 'int run(void); int main(void) { return run(); }' libopener.so "$HERE"
    expect 1 ./app
    same 'libpart.so.1 -' at_run_time name,path app
    program app 'int run(void); int main(void) { return run(); }' libopener.so RPATH='$ORIGIN'
    opens_alike ./app
}

test_what_those_need_and_open_in_turn() {
    empty_libraries libneeded.so libinner.so
    library libouter.so "$(calling_dlopen run libinner.so) __attribute__((constructor)) static void up(void) { run(); }" \
        +libneeded.so "$HERE"
    program app "$(calling_dlopen main libouter.so)" "$HERE"
    opens_alike ./app
    same 'libouter.so|libneeded.so|libinner.so' at_run_time name app
}

test_openers_that_name_each_other() {
    library liba.so "$(calling_dlopen a libb.so)" "$HERE"
    library libb.so "$(calling_dlopen b liba.so)" "$HERE"
    program app "$(calling_dlopen main liba.so)" "$HERE"
    same 'liba.so|libb.so' at_run_time name app
}

test_a_name_without_dlopen_is_only_a_string() {
    empty_libraries libpart.so.1
    program app 'const char *name = "libpart.so.1";' "$HERE"
    opens_alike ./app
    same '' at_run_time name app
}

test_a_path_pattern_is_filled_in_from_the_tree() {
    empty_libraries home/lib/server/libvm.so
    opening_program home/bin/app 'const char *pattern = "%s/lib/%s/libvm.so";'
    assertEquals "$PWD/home/lib/server/libvm.so" "$(realpath "$(at_run_time path home/bin/app)")"
}

test_a_note_declares_it() {
    empty_libraries libnoted.so.1
    program app "$(dlopen_note "[{'soname':['libgone.so.2','libnoted.so.1']},{'soname':['libaway.so.1']}]")" "$HERE"
    same 'libnoted.so.1 runpath note|libaway.so.1 - note' at_run_time name,found_by,evidence app
}

test_glibc_opens_the_unwinder() {
    program app @libc_calls.c
    same '' at_run_time name app
    program app @libc_calls.c -DTHREAD
    opens_alike ./app
    same 'libgcc_s.so.1 libc' at_run_time name,evidence app
    local name
    for name in pthread_cancel backtrace; do
        program app "$(using $name)"
        same 'libgcc_s.so.1 libc' at_run_time name,evidence app
    done
}

test_a_namesake_of_a_libc_function_opens_nothing() {
    library libown.so "$(defining iconv_open backtrace)"
    program app "$(using iconv_open backtrace)" libown.so "$HERE"
    same '' at_run_time name app
}

# The converter that a real iconv_open loads.
real_converter() {
    LD_DEBUG=libs "$1" 2>&1 | sed -n 's/.*calling init: \(.*gconv.*\)/\1/p' | grep .
}

test_glibc_opens_converters() {
    program app @libc_calls.c -DICONV
    requires "glibc's converters" real_converter ./app || return 0
    at_run_time path,evidence app >listed
    says listed "$(real_converter ./app) libc"
}

test_glibc_opens_the_services_of_the_targets_nsswitch() {
    new_root || return 0
    program root/app @libc_calls.c -DUSERS
    empty_libraries root/usr/lib/libnss_{first,second,groups,comment}.so.2
    printf '%s\n' '# passwd: comment' 'group: groups' 'passwd: first [NOTFOUND=continue] second' >root/etc/nsswitch.conf
    expect 0 as_root env LD_DEBUG=libs chroot root /app
    same 'libnss_first.so.2|libnss_second.so.2' sed -n 's|.*calling init: /usr/lib/\(libnss\)|\1|p' err
    same 'libnss_first.so.2 libc|libnss_second.so.2 libc' at_run_time name,evidence --root=root root/app
    passes --root=root root/app
    rm root/usr/lib/libnss_second.so.2
    finds 0 'runtime-library libnss_second.so.2' --root=root root/app
}

test_a_root_without_the_unwinder() {
    new_root || return 0
    program root/app @libc_calls.c -DTHREAD
    expect 134 as_root chroot root /app 2>/dev/null
    says err libgcc_s.so.1
    finds 0 'runtime-library libgcc_s.so.1' --root=root root/app
    same 'libgcc_s.so.1 -' at_run_time name,path --root=root root/app
    passes --root=root --provided='libgcc_s*' root/app
    cp "$(gcc -print-file-name=libgcc_s.so.1)" "root${LIBC%/*}"
    expect 0 as_root chroot root /app
    passes --root=root root/app
}

test_a_root_without_converters() {
    new_root || return 0
    program root/app @libc_calls.c -DICONV
    requires "glibc's converters" real_converter root/app || return 0
    expect 1 as_root chroot root /app
    same 'runtime-library warning' rows rule,severity check --root=root root/app
    local converter
    converter=$(real_converter root/app)
    install -D -t "root${converter%/*}" "$converter" "${converter%/*}/gconv-modules"
    expect 0 as_root chroot root /app
    passes --root=root root/app
}

test_a_library_of_the_tree_that_the_search_would_not_find() {
    empty_libraries dist/lib/libpart.so.1
    program dist/bin/app "$(calling_dlopen main libpart.so.1)"
    expect 1 dist/bin/app
    finds 0 'runtime-library libpart.so.1' dist
    expect 1 eltool check --fail-on=warning dist
    says out dist/bin/app
    says out dist/lib/libpart.so.1
    passes --provided=libpart.so.1 dist
    program dist/bin/app "$(calling_dlopen main libpart.so.1)" RUNPATH='$ORIGIN/../lib'
    expect 0 dist/bin/app
    passes dist
}

test_a_name_that_is_nowhere_in_the_tree_is_optional() {
    empty_libraries dist/libother.so.1
    program dist/app "$(calling_dlopen main libpart.so.1)"
    passes dist
}

test_a_library_that_is_opened_by_its_path_needs_no_search() {
    empty_libraries dist/lib/libpart.so.1
    program dist/bin/app "$(calling_dlopen main '$ORIGIN/../lib/libpart.so.1')"
    opens_alike dist/bin/app
    passes dist
}

# PEP 489 gives the function's name. __init__ takes that of its folder.
test_a_python_module_is_named_after_its_entry_point() {
    library wheel/spam.cpython-312-x86_64-linux-gnu.so "$(defining PyInit_spam PyInit_other)" SONAME=
    library wheel/package/__init__.abi3.so "$(defining PyInit_package)" SONAME=
    library wheel/lančmít.so "$(defining PyInitU_lanmt_2sa6t)" SONAME=
    passes wheel
    mv wheel/spam.cpython-312-x86_64-linux-gnu.so wheel/eggs.abi3.so
    program host @opener.c
    expect 1 ./host wheel/eggs.abi3.so PyInit_eggs
    finds 0 'module-name PyInit_eggs' wheel
}

test_a_library_that_a_module_needs_may_have_any_name() {
    library wheel/libcore.so "$(defining PyInit_inner)"
    library wheel/spam.so "$(defining PyInit_spam && using PyInit_inner)" wheel/libcore.so "$HERE"
    passes wheel
}

test_a_module_is_named_for_the_python_of_its_wheel() {
    library tree/spam.cpython-311-x86_64-linux-gnu.so "$(defining PyInit_spam)" SONAME=
    pack tree a-1-cp{311-cp311,312-cp312}-linux_"$(uname -m)".whl
    passes a-1-cp311-*
    finds 0 'module-name spam.cpython-312-x86_64-linux-gnu.so' a-1-cp312-*
    cp tree/spam.cpython-31{1,2}-x86_64-linux-gnu.so
    pack tree both-1-cp312-cp312-linux_"$(uname -m)".whl
    passes both-1-*
}

. shunit2
