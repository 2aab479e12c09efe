#!/bin/bash
# What each file of a tree is taken to be, and check's verdict on it. A real host opens each plugin.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"
HERE=RUNPATH='$ORIGIN'

# has_role 'ROLE HOST' FILE ARGUMENT...
has_role() {
    expect 0 eltool roles --format=tsv --columns=file,role,host "${@:3}"
    assertEquals "role of $2" "$1" "$(awk -v file="$2" '$1 == file { print $2, $3 }' out)"
}

# blames 'FILE SUBJECT|...' ARGUMENT...: check fails, with exactly these findings.
blames() {
    same "$1" exits 1 rows file,subject check "${@:2}"
}

test_the_four_roles() {
    library dist/libneeded.so.1 "$(defining needed)"
    library dist/libspare.so.1 ''
    library dist/plugin.so "$(using api)"
    opening_program dist/app "$(defining api && using needed)" dist/libneeded.so.1 "$HERE"
    same 'dist/app program -|dist/libneeded.so.1 library -|dist/libspare.so.1 unreferenced -|dist/plugin.so plugin dist/app' \
        rows file,role,host roles dist
    expect 0 eltool roles --format=json dist
    same 'file role host evidence' jq -rs 'map(keys_unsorted | join(" ")) | unique[]' out
    same 'null|null|null|dist/app' jq -r .host out
    expect 0 eltool roles dist
    says out unreferenced
}

test_a_program_exports_what_it_lacks() {
    library dist/lib/plugin.so "$(using api)"
    opening_program dist/bin/app "$(defining api)"
    opening_program dist/bin/another ''
    expect 0 dist/bin/app dist/lib/plugin.so
    expect 1 dist/bin/another dist/lib/plugin.so
    has_role 'plugin dist/bin/app' dist/lib/plugin.so dist
    passes dist
    passes dist/lib/plugin.so dist/bin/app
    has_role 'unreferenced -' dist/lib/plugin.so dist/lib dist/bin/another
    finds 1 'missing-symbol api' dist/lib dist/bin/another
}

test_a_program_that_cannot_open_is_no_host() {
    library dist/plugin.so "$(using api)"
    program dist/app "$(defining api)" -rdynamic
    has_role 'unreferenced -' dist/plugin.so dist
    finds 1 'missing-symbol api' dist
}

test_a_library_that_opens_exports_what_it_lacks() {
    library dist/libcore.so.1 @opens.c -Dmain=run
    library dist/plugins/plugin.so "$(using run)"
    program dist/app 'int run(int, char **); int main(int n, char **a) { return run(n, a); }' dist/libcore.so.1 "$HERE"
    expect 0 dist/app dist/plugins/plugin.so
    has_role 'plugin dist/libcore.so.1' dist/plugins/plugin.so dist
    passes dist
    # This one has only forgotten -lcore.
    library dist/libuser.so.1 "$(using run)"
    has_role 'unreferenced -' dist/libuser.so.1 dist
    blames 'dist/libuser.so.1 run' dist
}

test_an_opener_holds_its_name() {
    library dist/lib/libpart.so.1 "$(using cos)"
    library dist/lib/libunnamed.so.1 ''
    program dist/app "$(calling_dlopen main libpart.so.1 && using cos)" -lm RUNPATH='$ORIGIN/lib'
    expect 0 dist/app
    has_role 'plugin dist/app' dist/lib/libpart.so.1 dist
    has_role 'unreferenced -' dist/lib/libunnamed.so.1 dist
    passes dist
    finds 1 'missing-symbol cos' dist/lib
}

test_a_name_counts_at_the_end_of_a_path_but_not_of_a_word() {
    library dist/lib/server/libvm.so ''
    opening_program dist/bin/app 'const char *pattern = "%s/lib/%s/libvm.so";'
    has_role 'plugin dist/bin/app' dist/lib/server/libvm.so dist
    opening_program dist/bin/app 'const char *others[] = {"%s/lib/notlibvm.so", "libvm.sock"};'
    has_role 'unreferenced -' dist/lib/server/libvm.so dist
    program dist/bin/app 'const char *never_opened = "libvm.so";'
    has_role 'unreferenced -' dist/lib/server/libvm.so dist
}

test_one_that_is_named_may_count_on_the_others_and_on_libm() {
    library dist/libcore.so.2 "$(defining core)"
    library dist/libkernels.so.2 "$(using core cos)"
    program dist/app "$(calling_dlopen maths libm.so.6 && calling_dlopen first libcore.so.2 && calling_dlopen second libkernels.so.2)
        int main(void) { return maths() || first() || second(); }" "$HERE"
    expect 0 dist/app
    passes dist
    expect 0 eltool roles --format=tsv --columns=evidence dist
    says out 'assumed to be open'
    library dist/libunnamed.so.2 "$(defining unnamed)"
    library dist/libkernels.so.2 "$(using core cos unnamed)"
    expect 1 dist/app
    blames 'dist/libkernels.so.2 unnamed' dist
}

test_an_opener_loads_what_it_would_not_find() {
    library dist/lib/libbase.so.1 "$(defining base)"
    library dist/plugins/plugin.so "$(using base)" dist/lib/libbase.so.1
    opening_program dist/bin/app "$(using base)" dist/lib/libbase.so.1 RUNPATH='$ORIGIN/../lib'
    expect 0 dist/bin/app dist/plugins/plugin.so
    has_role 'plugin dist/bin/app' dist/plugins/plugin.so dist
    passes dist
    opening_program dist/bin/app '' RUNPATH='$ORIGIN/../lib'
    expect 1 dist/bin/app dist/plugins/plugin.so
    blames 'dist/plugins/plugin.so libbase.so.1' dist
}

test_another_plugin_lies_beside_it() {
    opening_program dist/app "$(defining api)"
    library dist/modules/telling.so "$(using api)"
    empty_libraries dist/{modules,elsewhere}/quiet.so
    has_role 'plugin dist/app' dist/modules/quiet.so dist
    has_role 'unreferenced -' dist/elsewhere/quiet.so dist
}

test_another_plugin_has_what_it_lacks() {
    opening_program dist/app "$(defining api)"
    library dist/modules/editor.so "$(using api && defining edit)"
    library dist/modules/complete.so "$(using api edit)"
    library dist/extras/keys.so "$(using edit)"
    expect 0 dist/app +dist/modules/editor.so dist/modules/complete.so dist/extras/keys.so
    has_role 'plugin dist/app' dist/extras/keys.so dist
    passes dist
    rm dist/modules/editor.so
    expect 1 dist/app dist/modules/complete.so
    blames 'dist/extras/keys.so edit|dist/modules/complete.so edit' dist
}

test_nothing_is_assumed_once_the_calls_are_given() {
    opening_program app ''
    empty_libraries other.so
    library modules/editor.so "$(defining edit)"
    library modules/complete.so "$(using edit)"
    expect 0 ./app +modules/editor.so modules/complete.so
    passes --host=app modules
    expect 1 ./app +./other.so modules/complete.so
    finds 1 'missing-symbol edit' --host=app --open-global=./other.so modules
}

test_a_plugin_may_be_a_host() {
    program dist/app "$(defining api && calling_dlopen load dist/outer/engine.so)"'
        int main(void) { return load() || ((int (*)(void))dlsym(0, "start"))(); }' -rdynamic
    library dist/outer/engine.so "$(using api && defining engine && calling_dlopen start dist/inner/part.so)"
    library dist/inner/part.so "$(using api engine start)"
    expect 0 dist/app
    has_role 'plugin dist/outer/engine.so' dist/inner/part.so dist
    passes dist
}

test_a_host_of_another_machine_does_not_count() {
    on_x86_64 || return 0
    opening_program dist/app "$(defining api)"
    compiler=$(for_machine aarch64-linux-gnu) library dist/plugin.so "$(using api)"
    expect 1 dist/app dist/plugin.so
    has_role 'unreferenced -' dist/plugin.so dist
}

# From each host's own interface: a plugin's file and entry point, an export that marks the host,
# another of its names, and how it opens plugins. A + stands for RTLD_GLOBAL, as in opens.c.
CONVENTIONS='spam.abi3.so PyInit_spam Py_Initialize PyLong_FromLong
addon.node napi_register_module_v1 napi_module_register napi_create_object
addon.bare bare_register_module_v0 bare_setup js_create_object
libnative.so JNI_OnLoad JNI_CreateJavaVM JNI_GetCreatedJavaVMs
Util.so boot_List__Util perl_parse Perl_newSV +
parser.so Init_parser ruby_init rb_define_module +
lfs.so luaopen_lfs lua_newstate lua_pushstring
intl.so get_module php_module_startup zend_parse_parameters +
stats.so R_init_stats Rf_initEmbeddedR Rf_allocVector
hstore.so Pg_magic_func PostmasterMain palloc +
pass.so plugin_is_GPL_compatible,plugin_init plugin_default_version_check register_callback +
libsqlite3.so Sqlite3_Init Tcl_CreateInterp Tcl_SetResult
libthread_db.so.1 td_ta_new ps_pdread ps_pglobal_lookup'

# for_each_convention FUNCTION: calls it with each line, in a folder of that line's own.
for_each_convention() {
    local file entry mark name scope
    while read -r -u 3 file entry mark name scope; do
        mkdir "$entry" && cd "$entry" || return
        "$1" "$entry/lib/$file" "$entry" "$mark" "$name" "$scope"
        cd ..
    done 3<<<"$CONVENTIONS"
}

test_every_convention_is_tested_here() {
    assertEquals "$(grep -v '^#' "$TOP/lib/platform/conventions.tsv" | cut -f5 | sort)" "$(cut -d' ' -f3 <<<"$CONVENTIONS" | sort)"
}

test_an_entry_point_leads_to_a_well_known_host() {
    with_host() {
        local plugin=$1 tree=$2 entry=$2 mark=$3 name=$4
        opening_program "$tree/host" "$(defining "$mark")"
        library "$plugin" "$(defining "$entry")" SONAME=
        has_role "plugin $tree/host" "$plugin" "$tree"
        library "$plugin" "$(defining "$entry" && using "$name")"
        expect 1 "$tree/host" "$plugin"
        blames "$plugin $name" "$tree"
        opening_program "$tree/host" "$(defining "$mark" "$name")"
        expect 0 "$tree/host" "$plugin"
        passes "$tree"
    }
    for_each_convention with_host
}

test_an_entry_point_counts_whatever_the_soname() {
    library dist/libnative.so.1 "$(defining JNI_OnLoad && using JVM_GC)"
    has_role 'plugin -' dist/libnative.so.1 dist
}

test_an_absent_host_excuses_only_its_own_names() {
    without_host() {
        local plugin=$1 tree=$2 entry=$2 name=$4
        library "$plugin" "$(defining "$entry" && using "$name" cos)"
        has_role 'plugin -' "$plugin" "$tree"
        passes "$tree"
        library "$plugin" "$(defining "$entry" && using "$name" deflate)"
        case $entry in
        Pg_magic_func | R_init_* | plugin_is_GPL_compatible*) passes "$tree" ;;
        *) blames "$plugin deflate" "$tree" ;;
        esac
        library "$plugin" "$(defining "$entry" && using "$name")" +libabsent.so.1
        blames "$plugin libabsent.so.1" "$tree"
    }
    for_each_convention without_host
}

test_plugins_see_each_other_only_where_their_host_lets_them() {
    with_fellow() {
        local plugin=$1 tree=$2 entry=$2 mark=$3 scope=$5 fellow=${1/lib/fellow}
        opening_program "$tree/host" "$(defining "$mark")"
        library "$fellow" "$(defining "$entry" shared)" SONAME=
        library "$plugin" "$(defining "$entry" && using shared)" SONAME=
        if "$tree/host" "$scope$fellow" "$scope$plugin" >/dev/null; then
            passes "$tree"
        else
            blames "$plugin shared" "$tree"
        fi
    }
    for_each_convention with_fellow
}

test_an_import_marks_a_plugin_too() {
    local name
    for name in Py_InitModule4_64 napi_module_register node_module_register Perl_xs_handshake Rf_error; do
        library "$name/plugin.so" "$(using "$name")"
        has_role 'plugin -' "$name/plugin.so" "$name"
        passes "$name"
    done
}

test_an_entry_point_may_have_to_fit_the_file() {
    local entry
    for entry in Init_other boot_Other Other_Init; do
        library "$entry/plugin.so" "$(defining "$entry")"
        has_role 'unreferenced -' "$entry/plugin.so" "$entry"
    done
}

test_an_absent_host_brings_its_own_libraries() {
    library jar/libnative.so "$(defining Java_Main_run && using JVM_GC)" +libjvm.so
    passes jar
    library jar/libnative.so "$(defining luaopen_native)" +libjvm.so
    finds 1 'missing-library libjvm.so' jar
}

test_a_library_of_a_wheel_may_use_the_absent_host() {
    library wheel/libglue.so "$(defining glue && using PyLong_FromLong)"
    library wheel/spam.so "$(defining PyInit_spam && using glue)" wheel/libglue.so "$HERE"
    opening_program python "$(defining PyLong_FromLong)"
    expect 0 ./python wheel/spam.so
    passes wheel
    finds 1 'missing-symbol PyLong_FromLong' wheel/libglue.so
}

test_each_plugin_goes_to_the_named_host_that_fits() {
    opening_program editor "$(defining edit common)"
    opening_program viewer "$(defining view common)"
    library plugins/e.so "$(using edit common)"
    library plugins/v.so "$(using view common)"
    expect 0 ./editor plugins/e.so
    expect 0 ./viewer plugins/v.so
    same 'plugins/e.so editor|plugins/v.so viewer' rows file,host roles --host=editor --host=viewer plugins
    same 'plugins/e.so editor|plugins/v.so viewer' rows file,host roles --host=viewer --host=editor plugins
    passes --host=editor --host=viewer plugins
    blames 'plugins/v.so view' --host=editor plugins
    refuses absent eltool check --host=editor --host=absent plugins
}

test_named_hosts_are_not_added_together() {
    opening_program editor "$(defining edit undo)"
    opening_program viewer "$(defining view)"
    library both.so "$(using edit undo view)"
    expect 1 ./editor ./both.so
    expect 1 ./viewer ./both.so
    finds 1 'missing-symbol view' --host=viewer --host=editor both.so
}

test_a_plugin_that_is_newer_than_its_host() {
    opening_program dist/bin/server "$(defining old_{a,b,c})"
    library dist/lib/fits.so "$(using old_a)"
    library dist/lib/newer.so "$(using old_{a,b,c} new_{a,b})"
    expect 0 dist/bin/server dist/lib/fits.so
    expect 1 dist/bin/server dist/lib/newer.so
    blames 'dist/lib/newer.so new_a|dist/lib/newer.so new_b' dist
    expect 1 eltool check dist
    says out 'when server opens it'
}

test_the_nearest_host_of_one_name_is_taken_though_another_fits() {
    opening_program dist/1/bin/server "$(defining old)"
    opening_program dist/2/bin/server "$(defining old new)"
    library dist/1/lib/plugin.so "$(using old new)"
    install -D dist/{1,2}/lib/plugin.so
    expect 1 dist/1/bin/server dist/1/lib/plugin.so
    expect 0 dist/2/bin/server dist/2/lib/plugin.so
    has_role 'plugin dist/1/bin/server' dist/1/lib/plugin.so dist
    blames 'dist/1/lib/plugin.so new' dist
}

test_an_underlinked_library_fails_though_a_program_loads_what_it_lacks() {
    library dist/libbase.so.1 "$(defining base)"
    library dist/libunder.so.1 "$(using base)"
    opening_program dist/app "$(using base)" dist/libbase.so.1 "$HERE"
    opening_program bare ''
    expect 1 ./bare dist/libunder.so.1
    blames 'dist/libunder.so.1 base' dist
    expect 1 eltool check dist
    says out dist/libbase.so.1
    library dist/libunder.so.1 "$(using cos)"
    expect 1 eltool check dist
    says out libm.so.6
}

test_a_plain_library_is_no_plugin_of_what_it_forgot() {
    library dist/libcrypt.so.3 "$(defining encrypt_it && calling_dlopen engine engine.so)"
    library dist/libuser.so "$(using encrypt_it)"
    opening_program bare ''
    expect 1 ./bare dist/libuser.so
    blames 'dist/libuser.so encrypt_it' dist
}

test_a_program_does_not_hide_a_missing_runpath() {
    library dist/lib/libbase.so.1 "$(defining base)"
    library dist/other/libplain.so "$(using base)" dist/lib/libbase.so.1
    library dist/other/spam.so "$(defining PyInit_spam && using base)" dist/lib/libbase.so.1
    opening_program dist/bin/tool "$(using base)" dist/lib/libbase.so.1 RUNPATH='$ORIGIN/../lib'
    opening_program bare ''
    expect 1 ./bare dist/other/libplain.so
    expect 1 ./bare dist/other/spam.so
    blames 'dist/other/libplain.so libbase.so.1|dist/other/spam.so libbase.so.1' dist
    expect 1 eltool check dist
    says out 'libbase.so.1 is not searched'
}

test_a_module_stays_with_its_well_known_host() {
    opening_program dist/python "$(defining Py_Initialize)"
    opening_program dist/zipper "$(defining deflate)"
    library dist/spam.so "$(defining PyInit_spam && using deflate)"
    expect 1 dist/python dist/spam.so
    has_role 'plugin dist/python' dist/spam.so dist
    blames 'dist/spam.so deflate' dist
}

test_a_common_entry_point_needs_the_host_s_symbols_too() {
    opening_program dist/app "$(defining api)"
    library dist/plugin.so "$(defining get_module && using api)"
    expect 0 dist/app dist/plugin.so
    has_role 'plugin dist/app' dist/plugin.so dist
    passes dist
}

test_a_library_of_the_host_exports_and_the_program_opens() {
    library dist/libapi.so.1 "$(defining api)"
    opening_program dist/app "$(using api)" dist/libapi.so.1 "$HERE"
    library dist/plugins/plugin.so "$(using api)"
    expect 0 dist/app dist/plugins/plugin.so
    passes dist
}

test_a_library_beside_a_plugin_is_not_taken_to_be_open() {
    opening_program dist/app "$(defining api)"
    library dist/plugins/plugin.so "$(using api helper)"
    library dist/plugins/libhelper.so "$(defining helper)" SONAME=
    expect 1 dist/app dist/plugins/plugin.so
    blames 'dist/plugins/plugin.so helper' dist
}

test_one_that_loads_alone_can_fail_in_the_program_that_names_it() {
    library dist/old/libdep.so.1 "$(defining old)"
    library dist/new/libdep.so.1 "$(defining old new)"
    library dist/new/part.so "$(using new)" dist/new/libdep.so.1 "$HERE"
    program dist/app "$(calling_dlopen main dist/new/part.so && using old)" dist/old/libdep.so.1 RUNPATH='$ORIGIN/old'
    opening_program bare ''
    expect 0 ./bare dist/new/part.so
    expect 1 dist/app
    blames 'dist/new/part.so new' dist
}

test_one_fault_brings_no_others() {
    library dist/lib/libleaf.so.1 "$(defining leaf)"
    library dist/lib/libmid.so.1 "$(defining mid && using leaf api)" dist/lib/libleaf.so.1
    library dist/lib/libgone.so.1 "$(defining gone)"
    library dist/plugins/plugin.so "$(using api mid)"
    opening_program dist/bin/app "$(defining api && using mid gone)" dist/lib/lib{mid,gone}.so.1 RPATH='$ORIGIN/../lib'
    expect 0 dist/bin/app dist/plugins/plugin.so
    passes dist
    library dist/lib/libgone.so.1 ''
    starts 1 dist/bin/app
    blames 'dist/bin/app gone' dist
    rm dist/lib/libgone.so.1
    starts 1 dist/bin/app
    blames 'dist/bin/app libgone.so.1' dist
}

test_provided_symbols() {
    library plugin.so "$(using vendor_{open,close} typo)"
    finds 1 'missing-symbol typo' --provided-symbol='vendor_*' plugin.so
    passes --provided-symbol=vendor_open,vendor_close --provided-symbol=typo plugin.so
    library plugin.so "$(using vendor_open typo)" +libvendor.so.1
    passes --provided=libvendor.so.1 plugin.so
    finds 1 'missing-symbol typo' --provided=libvendor.so.1 --provided-symbol='vendor_*' plugin.so
}

test_a_terminal_gets_the_evidence_below_each_file() {
    opening_program dist/app "$(defining api)"
    library dist/plugin.so "$(using api)"
    TERM=dumb exits 0 script -qec 'eltool roles dist' /dev/null | tr -d '\r' >terminal
    expect 0 grep -A1 '^plugin  *dist/plugin.so$' terminal
    says out 'in dist/app: '
}

. shunit2
