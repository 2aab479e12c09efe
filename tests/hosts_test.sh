#!/bin/bash
# Hosts that are whole processes, and launchers. Each product is really started.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"
LIBS=RUNPATH='$ORIGIN/../lib'

# placed 'ROLE HOST' FILE
placed() {
    expect 0 eltool roles --format=tsv --columns=file,role,host dist
    assertEquals "role of $2" "$1" "$(awk -v file="$2" '$1 == file { print $2, $3 }' out)"
}

# client FILE WORD...: a program whose library opens each argument.
client() {
    [ -e dist/lib/libcore.so.1 ] || library dist/lib/libcore.so.1 @opens.c -Dmain=run
    program "$1" 'int run(int, char **); int main(int n, char **a) { return run(n, a); }' dist/lib/libcore.so.1 "$LIBS" "${@:2}"
}

# script FILE LINE...
script() {
    printf '%s\n' '#!/bin/sh' "${@:2}" | install -D /dev/stdin "$1"
}

needs_a_launcher() {
    library dist/lib/libpart.so.1 "$(defining part)"
    program dist/libexec/app "$(using part)" dist/lib/libpart.so.1
}

test_the_program_whose_other_library_has_the_symbols() {
    local name
    library dist/lib/libstore.so.1 "$(defining store)"
    client dist/bin/a && for name in b c d e f g h; do cp dist/bin/a "dist/bin/$name"; done
    client dist/bin/mail dist/lib/libstore.so.1
    library dist/lib/modules/quota.so "$(using store)"
    expect 0 dist/bin/mail dist/lib/modules/quota.so
    expect 1 dist/bin/a dist/lib/modules/quota.so
    placed 'plugin dist/bin/mail' dist/lib/modules/quota.so
    passes dist
    rm dist/bin/mail
    finds 1 'missing-symbol store' dist
}

test_the_library_with_the_symbols_may_be_the_targets() {
    opening_program dist/bin/app '' -lz && library dist/modules/pack.so "$(using zlibVersion)"
    expect 0 dist/bin/app dist/modules/pack.so
    passes dist
    opening_program dist/bin/app ''
    expect 1 dist/bin/app dist/modules/pack.so
    finds 1 'missing-symbol zlibVersion' dist
}

test_usual_ways_to_set_the_library_path() {
    local lines
    needs_a_launcher
    expect 127 dist/libexec/app
    finds 1 'missing-library libpart.so.1' dist
    for lines in 'export LD_LIBRARY_PATH="$(dirname "$0")/../lib"' \
        'top=`dirname $0`/..; LD_LIBRARY_PATH=$top/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}; export LD_LIBRARY_PATH' \
        $'here=${0%/*}\nlibs="${here}/../lib"\nexport LD_LIBRARY_PATH="/nowhere:$libs:$LD_LIBRARY_PATH"' \
        'here=$(dirname "$0"); export LD_LIBRARY_PATH="$(realpath "$here/../lib")"' \
        $'libs=\nlibs="$libs:${0%/*}/../lib"\nexport LD_LIBRARY_PATH=$libs' \
        $'name=lib32\nname=lib\nexport LD_LIBRARY_PATH=${0%/*}/../$name' \
        $'here=${0%/*}\nexport LD_LIBRARY_PATH="${LD_LIBRARY_PATH:-$here/../lib}"' \
        $'here=${0%/*}\n: ${libs:=$here/../lib}\nexport "LD_LIBRARY_PATH=$libs"' \
        "export LD_LIBRARY_PATH='$PWD/dist/lib'"; do
        script dist/bin/start "$lines" 'exec "${0%/*}/../libexec/app"'
        expect 0 dist/bin/start
        passes dist
    done
}

test_a_launcher_excuses_only_what_it_brings() {
    needs_a_launcher && mkdir dist/other
    script dist/start '# export LD_LIBRARY_PATH="${0%/*}/lib"' 'export LD_LIBRARY_PATH="${0%/*}/other"' 'exec "${0%/*}/libexec/app"'
    expect 127 dist/start
    finds 1 'missing-library libpart.so.1' dist
    script dist/start 'export LD_LIBRARY_PATH="${0%/*}/lib"' 'exec "${0%/*}/libexec/app"'
    program dist/bin/tool "$(using part)" dist/lib/libpart.so.1
    expect 127 dist/bin/tool
    same 'dist/bin/tool libpart.so.1' exits 1 rows file,subject check dist
    rm dist/bin/tool && library dist/lib/libpart.so.1 ''
    expect 127 dist/start
    finds 1 'missing-symbol part' dist
}

test_a_script_that_starts_something_else_excuses_no_program() {
    library dist/lib/app/libpart.so.1 "$(defining part)" && program dist/bin/app-bin "$(using part)" dist/lib/app/libpart.so.1
    script dist/tests/run.sh 'export LD_LIBRARY_PATH=$(dirname "$0")/../lib/app' ./unit
    script dist/install.sh 'echo "try LD_LIBRARY_PATH=$PREFIX/lib/app $PREFIX/bin/app-bin"'
    finds 1 'missing-library libpart.so.1' dist
    script dist/bin/app 'LD_LIBRARY_PATH=$(dirname "$0")/../lib/app exec "$0-bin"'
    expect 0 dist/bin/app
    passes dist
}

test_a_launcher_in_a_package() {
    needs_a_launcher
    script dist/start 'export LD_LIBRARY_PATH="${0%/*}/lib"' 'exec "${0%/*}/libexec/app"'
    expect 0 dist/start
    pack dist app.tar.gz app.zip
    passes app.tar.gz
    passes app.zip
}

test_a_list_of_libraries_is_opened_in_turn() {
    library dist/libfirst.so "$(defining first)" && library dist/libsecond.so "$(using first)" dist/libfirst.so
    program dist/app '#include <dlfcn.h>
        #include <stdio.h>
        int main(void) {
            char name[99] = "dist/";
            for (FILE *list = fopen("dist/libraries.list", "r"); fscanf(list, "%90s", name + 5) == 1;)
                if (!dlopen(name, RTLD_NOW | RTLD_GLOBAL)) return 1;
        }'
    printf '%s\n' libfirst.so libsecond.so >dist/libraries.list
    expect 0 dist/app
    placed 'plugin dist/app' dist/libsecond.so
    passes dist
    printf '%s\r\n' libfirst.so libsecond.so >dist/libraries.list
    passes dist
    printf '%s\n' libsecond.so libfirst.so >dist/libraries.list
    expect 1 dist/app
    finds 1 'missing-library libfirst.so' dist
    printf '%s\n' libfirst.so libsecond.so >dist/libraries.list && rm dist/libsecond.so
    expect 1 dist/app
    finds 0 'runtime-library libsecond.so' dist
}

test_an_interpreter_that_is_a_program_beats_its_library() {
    opening_program dist/bin/python3 "$(defining Py_Initialize)"
    library dist/lib/libpython3.11.so.1.0 "$(defining Py_Initialize PyErr_Clear && calling_dlopen import module)"
    library dist/lib/spam.so "$(defining PyInit_spam && using PyErr_Clear)"
    expect 1 dist/bin/python3 dist/lib/spam.so
    placed 'plugin dist/bin/python3' dist/lib/spam.so
    finds 1 'missing-symbol PyErr_Clear' dist
}

test_a_module_for_a_program_that_embeds_its_interpreter() {
    library dist/lib/libperl.so.5 "$(defining perl_parse Perl_xs_handshake && calling_dlopen import module)"
    opening_program dist/bin/perl '' dist/lib/libperl.so.5 "$LIBS"
    opening_program dist/bin/server "$(defining reply)"
    library dist/modules/embed.so "$(using reply)" dist/lib/libperl.so.5 "$LIBS"
    library dist/perl/server.so "$(defining boot_server && using reply Perl_xs_handshake)"
    expect 0 dist/bin/server +dist/modules/embed.so dist/perl/server.so
    passes dist
}

test_the_jvm_does_not_share_the_libraries_that_it_names() {
    library dist/lib/libjvm.so "$(defining JNI_CreateJavaVM && calling_dlopen load libjava.so)" "$LIBS"
    library dist/lib/libjava.so "$(defining JNI_OnLoad JNU_Throw)"
    opening_program dist/bin/java 'const char *vm = "libjvm.so";' "$LIBS"
    library dist/lib/libnet.so "$(defining JNI_OnLoad && using JNU_Throw)" +libjvm.so "$LIBS"
    expect 1 dist/bin/java +libjvm.so libjava.so libnet.so
    library dist/lib/libnio.so "$(defining JNI_OnLoad)" +libnet.so +libjava.so "$LIBS"
    finds 1 'missing-symbol JNU_Throw' dist
}

test_a_licence_mark_alone_makes_no_gcc_plugin() {
    library dist/pack.so "int plugin_is_GPL_compatible; $(defining dl_load && using absent)"
    finds 1 'missing-symbol absent' dist
    library dist/pack.so "int plugin_is_GPL_compatible; $(defining plugin_init && using absent)"
    passes dist
}

test_a_host_that_lacks_a_library_keeps_its_plugins() {
    library dist/lib/libxml.so.2 "$(defining parse save && calling_dlopen load module)"
    opening_program dist/bin/app "$(defining api)" +libxml.so.2 +libgone.so.1 "$LIBS"
    library dist/modules/dom.so "$(using api parse save)" +libxml.so.2
    placed 'plugin dist/bin/app' dist/modules/dom.so
    finds 1 'missing-library libgone.so.1' dist
}

test_plugins_whose_host_is_gone_are_one_entry() {
    local n
    for n in 1 2 3 4 5; do library "dist/modules/mod_$n.so" "$(using log_error "hook_$n")"; done
    expect 1 eltool check dist
    same 1 grep -c . out
    says out 'host'
}

test_a_program_with_one_of_many_symbols_is_not_the_host() {
    local n
    opening_program dist/bin/other "$(defining log_error)"
    for n in 1 2 3; do library "dist/modules/mod_$n.so" "$(using log_error hook_{a,b,c,d} "hook_$n")"; done
    expect 1 eltool check dist
    same 1 grep -c . out
    does_not_say out other
}

test_a_package_leaves_symbols_to_the_programs_of_its_library() {
    library t/usr/lib/batch/libbatch.so "$(defining api && calling_dlopen load plugin)"
    library t/usr/lib/batch/plugin.so "$(using api of_daemon)" && pack t plugins.deb
    opening_program daemon "$(defining of_daemon)" t/usr/lib/batch/libbatch.so RUNPATH=t/usr/lib/batch
    expect 0 ./daemon t/usr/lib/batch/plugin.so
    passes plugins.deb
    finds 1 'unjudged the host of a plugin' --enable=unjudged plugins.deb
}

test_a_packaged_library_for_python_modules() {
    library t/usr/lib/libbridge.so.1 "$(using PyLong_FromLong)" && pack t bridge.deb
    expect 0 python3 -c 'import ctypes; ctypes.CDLL("t/usr/lib/libbridge.so.1")'
    passes bridge.deb
}

test_a_neighbours_host_captures_nothing() {
    library dist/lib/libvm.so.1 "$(defining print)"
    library dist/lib/gold.so "$(using print)" dist/lib/libvm.so.1 "$LIBS"
    opening_program dist/bin/app "$(defining api print)" && library dist/lib/own.so "$(using api)"
    passes dist
    finds 0 'captured-symbol print' --host=dist/bin/app dist/lib/gold.so
}

test_firmware_is_data() {
    program dist/bin/emulator ''
    compiler=$(for_machine arm-none-eabi) compile dist/share/boot.img 'void _start(void) { for (;;); }' -static -Wl,-N,-z,execstack
    passes dist
    compile dist/bin/bare 'void _start(void) { for (;;); }' -static -nostdlib -Wl,-z,execstack
    finds 1 'executable-stack PT_GNU_STACK' dist
}

. shunit2
