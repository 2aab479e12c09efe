#!/bin/bash
# --host. A real dlopen judges each rule.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

opens_alike() {
    expect "$1" ./host ./plugin.so
    expect "$1" eltool symbols --bindings --host=host plugin.so
}

test_a_plugin_sees_what_the_host_exports() {
    library plugin.so 'int host_function(void); int run(void) { return host_function(); }'
    program host @opener.c
    opens_alike 1
    program host @opener.c -rdynamic
    opens_alike 0
    same host rows provider symbols --bindings --match=host_function --host=host plugin.so
    expect 1 eltool symbols --bindings plugin.so
}

test_it_sees_the_hosts_libraries_and_rpath_but_not_its_runpath() {
    library lib/libloaded.so 'int loaded;'
    empty_libraries lib/libother.so
    program host @opener.c +libloaded.so RUNPATH='$ORIGIN/lib'
    library plugin.so 'extern int loaded; int *use = &loaded;' +libloaded.so
    opens_alike 0
    expect 0 eltool needed --host=host plugin.so
    says out 'libloaded.so (loaded by the host)'
    library plugin.so '' +libother.so
    opens_alike 1
    program host @opener.c RPATH='$ORIGIN/lib'
    opens_alike 0
}

test_the_host_does_not_see_the_plugin() {
    library libweak.so '__attribute__((weak)) extern int late; int *use = &late;'
    library plugin.so 'int late;'
    program host @opener.c libweak.so RPATH='$ORIGIN'
    same weak rows status symbols --bindings --match=late --host=host plugin.so
}

test_static_tls_runs_out_at_the_same_byte() {
    program host @opener.c
    local size outcomes=
    for size in 1600 1664 1680 1696 1712 1713 1728 1744 2400 4096; do
        library plugin.so "__thread char t[$size]; char *f(void) { return t; }" -ftls-model=initial-exec
        ./host ./plugin.so >/dev/null
        outcomes+=$?
        expect "${outcomes: -1}" eltool needed --host=host plugin.so
    done
    assertContains 'the limit lies among these sizes' "$outcomes" 01
}

test_static_tls_adds_up_over_the_plugins_libraries() {
    program host @opener.c
    local source='static __thread char t[1000]; char *f(void) { return t; }'
    library libpart.so "$source" -ftls-model=initial-exec
    library plugin.so "$source" +libpart.so RUNPATH='$ORIGIN'
    opens_alike 0
    library plugin.so "$source" -ftls-model=initial-exec +libpart.so RUNPATH='$ORIGIN'
    opens_alike 1
}

test_nodlopen_and_other_classes_are_refused() {
    on_x86_64 || return 0
    program host @opener.c
    library plugin.so '' -Wl,-z,nodlopen
    opens_alike 1
    narrow_library plugin.so
    opens_alike 1
    says err 'is 32-bit'
}

test_a_bad_host_is_an_error() {
    library dist/plugin.so ''
    echo '#!/bin/sh' >host
    refuses 'host: is a script' eltool needed --host=host dist
}

test_a_hard_link_has_its_own_origin() {
    empty_libraries one/libx.so plugin.so
    program one/app '' +libx.so RUNPATH='$ORIGIN'
    mkdir two && ln one/app two/app
    starts 1 two/app
    expect 1 eltool needed -j1 --host=one/app plugin.so two/app
}

test_dlsym_finds_a_filters_library_first() {
    library libreal.so 'int f;'
    library plugin.so 'int f;' -Wl,--filter=libreal.so RUNPATH="$PWD"
    program host @opener.c
    same "$(./host ./plugin.so f | cut -f1)" rows provider symbols --host=host --lookup=f plugin.so
}

test_destructors_after_a_dlopen() {
    announcing() { echo "int puts(const char *); __attribute__((destructor)) static void down_$1(void) { puts(\"down_$1\"); }"; }
    library liba.so "$(announcing a)" +libb.so
    library libb.so "$(announcing b)" +liba.so
    library plugin.so "$(announcing plugin)" +libb.so +liba.so
    program host @opener.c +liba.so RPATH='$ORIGIN'
    same "$(./host ./plugin.so | grep down_)" grep down_ <(rows symbol layout --host=host plugin.so)
}

. shunit2
