#!/bin/bash
# A group of copies is a namespace. Where the system's loader can do the same, it is the judge.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

PYTHON=(/usr/bin/python3 -I -c)

host_with_plugins() {
    library libhost.so @groups/host.c -O2 -D_GNU_SOURCE RUNPATH='$ORIGIN/plugins'
    library plugins/libhelper.so 'int helper(void) { return 7; }'
    library plugins/libplugin.so @groups/plugin.c plugins/libhelper.so RUNPATH='$ORIGIN'
    library plugins/liblater.so 'int plugin(void); int later(void) { return plugin(); }'
    library plugins/liblazy.so 'int next_number(void), absent(void);
        int lazy(void) { return next_number() ?: absent(); }' -Wl,-z,lazy
    library plugins/libcounting.so 'static int n; int count(void) { return n++; }'
}

# runs_as_when_linked LIBRARY OPTION...: `run` prints in each of two copies what it does in a program.
runs_as_when_linked() {
    program app 'int run(void); int main(void) { return run(); }' "./$1" RUNPATH='$ORIGIN'
    expect 0 ./app
    assertTrue 'it prints' '[ -s out ]'
    sort out out >real
    mv out once
    expect 0 eltool load --format=tsv --call=run "${@:2}" "./$1"
    same "$(cat once)" cat err
    expect 0 eltool load --format=tsv --call=run --copies=2 "${@:2}" "./$1"
    same "$(cat real)" sort err
}

# ends_as_when_linked LIBRARY OPTION...: `run` fails to bind a lazy slot, as it does in a program.
ends_as_when_linked() {
    program app 'int run(void); int main(void) { return run(); }' "./$1" RUNPATH='$ORIGIN'
    expect 127 ./app
    says err 'symbol lookup error: ./'
    mv err real
    expect 1 eltool load --call=run "${@:2}" "./$1"
    says err "$(sed 's/.*symbol lookup error: //' real)"
    says err 'status 127'
}

test_dlopen_and_its_kin_work_as_in_a_program() {
    on_x86_64 || return 0
    host_with_plugins
    runs_as_when_linked libhost.so
    says once 'kept by its user: 104'
}

test_scopes_are_searched_in_the_loaders_order() {
    on_x86_64 || return 0
    local name
    for name in deep second own; do
        library lib$name.so "const char *which(void) { return \"$name\"; } char *getlogin(void) { return \"$name\"; }"
    done
    library libfirst.so 'void *which(void); static void *choose(void) { return which; }
        void *chosen(void) __attribute__((ifunc("choose")));' ./libdeep.so RUNPATH='$ORIGIN' -Wl,-z,now
    library underlinked.so 'const char *which(void); const char *ask(void) { return which(); }'
    library wide.so @groups/scopes.c -D_GNU_SOURCE -DPLUGIN ./libfirst.so ./libown.so RUNPATH='$ORIGIN'
    library libtop.so @groups/scopes.c -D_GNU_SOURCE ./libfirst.so ./libsecond.so RUNPATH='$ORIGIN'
    runs_as_when_linked libtop.so
    says once 'by handle: own'
}

test_names_and_files_are_matched_as_by_the_loader() {
    on_x86_64 || return 0
    local plugin
    for plugin in nameless late; do library store/$plugin.so "$(using in_host)" SONAME=; done
    library store/libneeded.so "$(using in_host)"
    library user.so '' store/libneeded.so RUNPATH='$ORIGIN'
    library libtop.so @groups/files.c -D_GNU_SOURCE
    runs_as_when_linked libtop.so
    says once 'gone: 1 without its dependency: 0 with it: 1'
}

test_plugins_that_were_closed_do_not_pile_up() {
    on_x86_64 || return 0
    library plugin.so "$(using open_and_close)"
    library libtop.so 'int open_and_close(char *name) { void *h = dlopen(name, RTLD_NOW); return !h || dlclose(h); }' \
        -include dlfcn.h
    plain_host @groups/many_plugins.c
}

test_groups_share_only_what_binds_to_none() {
    on_x86_64 || return 0
    host_with_plugins
    host @groups/apart.c
}

test_private_libraries_start_and_bind_as_in_a_program() {
    on_x86_64 || return 0
    local say='#include <stdio.h>
        __attribute__((constructor)) static void start(void) { puts("start " NAME); }
        __attribute__((destructor)) static void stop(void) { puts("stop " NAME); }'
    library deep/libdeep.so "$say"' int n; int name(void) { return 1; } int deep(void) { return 10 * ++n + name(); }' -DNAME='"deep"'
    library deep/libmiddle.so "$say"' int deep(void); int middle(void) { return deep(); }' -DNAME='"middle"' deep/libdeep.so
    library libtop.so "$say"' int middle(void); int name(void) { return 2; }
        int run(void) { return printf("%d\n", middle()) < 0; }' -DNAME='"top"' deep/libmiddle.so RPATH='$ORIGIN/deep'
    runs_as_when_linked libtop.so --private='libdeep*'
    runs_as_when_linked libtop.so --private='*'
    says once 12
}

test_a_library_that_needs_the_copy_in_turn_is_copied() {
    on_x86_64 || return 0
    library libback.so 'extern int n; int back(void) { return ++n; }' +libtop.so RUNPATH='$ORIGIN'
    library libsilent.so 'extern int n; int silent(void) { return ++n; }'
    library libtop.so 'int n, back(void), silent(void); int run(void) { back(); return printf("%d\n", silent()) < 0; }' \
        -include stdio.h ./libback.so ./libsilent.so RUNPATH='$ORIGIN'
    runs_as_when_linked libtop.so
}

test_a_copy_sees_the_dependencies_of_those_ahead() {
    on_x86_64 || return 0
    library libown.so 'static int n; int own(void) { return n++; }'
    library libcommon.so 'static int n; int common(void) { return n++; }'
    library libfirst.so '' ./libown.so ./libcommon.so RUNPATH='$ORIGIN'
    library user.so 'int own(void), common(void); int ask(void) { return 10 * common() + own(); }'
    host @groups/ahead.c
}

test_what_a_copy_opens_inherits_the_rpath_of_the_first() {
    on_x86_64 || return 0
    library lib/libbelow.so 'int below(void) { return 0; }'
    library plugin.so '' lib/libbelow.so
    library libtop.so 'int run(void) { return !dlopen("./plugin.so", RTLD_NOW); }' -include dlfcn.h RPATH='$ORIGIN/lib'
    expect 0 eltool load --call=run ./libtop.so
}

test_initial_exec_tls_works_while_there_is_room() {
    on_x86_64 || return 0
    library small.so 'static int one = 1; __thread int number = 5; static __thread int *volatile step = &one, zero;
        int add(long n) { return number += n * *step + zero++; }' -ftls-model=initial-exec
    library large.so '__thread char bytes[1 << 20]; int first(void) { return *bytes; }' -ftls-model=initial-exec
    host @groups/static_tls.c
    expect 0 eltool load --copies=4 "$(gcc -print-file-name=libgomp.so)"
}

lazy_plugins() {
    library libearly.so @groups/lazy_caller.c -Wl,-z,lazy "$@"
    library libtop.so @groups/lazy_host.c
}

test_a_lazy_function_binds_to_a_later_library() {
    on_x86_64 || return 0
    lazy_plugins
    library liblate.so @groups/lazy_callee.c
    runs_as_when_linked libtop.so
    says once '1 2 3 4 5 6 0.5 1.5 errno 33 dlerror 1 weak 7'
    runs_as_when_linked libtop.so --private='*'

    library libbelow.so @groups/lazy_callee.c
    library liblate.so "$(using run)" ./libbelow.so RUNPATH='$ORIGIN'
    runs_as_when_linked libtop.so
}

test_a_lazy_function_binds_in_the_scope_of_a_later_user() {
    on_x86_64 || return 0
    lazy_plugins
    library liblate.so @groups/lazy_callee.c ./libearly.so RUNPATH='$ORIGIN'
    library libtop.so @groups/lazy_host.c -DSCOPE=RTLD_LOCAL
    runs_as_when_linked libtop.so
}

test_a_lazy_function_that_nothing_defines_is_named() {
    on_x86_64 || return 0
    lazy_plugins
    library liblate.so ''
    ends_as_when_linked libtop.so
    says err 'libearly.so: undefined symbol: comes_later'

    library libold.so @groups/lazy_callee.c VERSIONS='V1 { *; };'
    lazy_plugins ./libold.so RUNPATH='$ORIGIN'
    library libold.so "$(defining other)" VERSIONS='V1 { *; };'
    ends_as_when_linked libtop.so --private='libearly*'
    says err 'comes_later, version V1'
}

test_a_copy_waits_for_the_loader_only_where_glibc_would() {
    on_x86_64 || return 0
    library libcore.so @groups/loader_calls.c -D_GNU_SOURCE
    library libshared.so ''
    library libuser.so 'extern int constructions;
        __attribute__((constructor)) static void start(void) { constructions += !!dlopen(0, RTLD_NOW); }
        __attribute__((destructor)) static void stop(void) { constructions -= !!dlopen(0, RTLD_NOW); }' \
        -include dlfcn.h ./libshared.so RUNPATH='$ORIGIN'
    library libplugin.so 'void contend(void); __attribute__((constructor, destructor)) static void both(void) { contend(); }'
    plain_host @groups/contention.c -rdynamic -- system
    host @groups/contention.c -rdynamic
}

test_a_missing_function_in_a_constructor_ends_the_process() {
    on_x86_64 || return 0
    library libshared.so 'int absent(void); int shared(void) { return absent(); }' -Wl,-z,lazy
    library libuser.so 'int run(void), shared(void); __attribute__((constructor)) static void start(void) { shared(); run(); }' \
        ./libshared.so RUNPATH='$ORIGIN'
    library libtop.so 'int run(void) { return !dlopen("./libshared.so", RTLD_LAZY) || !dlopen("./libuser.so", RTLD_LAZY); }' -include dlfcn.h
    ends_as_when_linked libtop.so
}

test_threads_make_their_calls_at_once() {
    on_x86_64 || return 0
    library libmeet.so 'static pthread_barrier_t all; static int arrived;
        __attribute__((constructor)) static void start(void) { pthread_barrier_init(&all, 0, 3); }
        int join(void) { return ++arrived; } void meet(void) { pthread_barrier_wait(&all); }' -include pthread.h
    library libtop.so 'int join(void); void meet(void); static int place;
        __attribute__((constructor)) static void start(void) { place = join(); }
        int run(void) { meet(); return place; }
        int second_crashes(void) { meet(); return place == 2 ? *(volatile int *)0 : pause(); }' \
        -include unistd.h ./libmeet.so RUNPATH='$ORIGIN'
    export PATH=${PLAIN%/*}:$PATH
    same '1 1|2 2|3 3' exits 1 rows copy,result load --copies=3 --threads --call=run ./libtop.so
    same '2 crashed (Segmentation fault)' exits 1 rows copy,failure load --copies=3 --threads --call=second_crashes ./libtop.so
    export PATH=$BUILD:$PATH
    refuses 'goes with --call' eltool load --threads ./libtop.so
}

test_a_thread_that_hangs_does_not_hide_the_results_of_the_others() {
    on_x86_64 || return 0
    library libcount.so 'static int count; int next(void) { return ++count; }'
    library libtop.so 'int next(void); static int place;
        __attribute__((constructor)) static void start(void) { place = next(); }
        int run(void) { return place == 1 ? pause() : place; }' -include unistd.h ./libcount.so RUNPATH='$ORIGIN'
    expect 1 "$PLAIN" load --copies=3 --threads --timeout=5 --call=run ./libtop.so
    same './libtop.so: copy 2: run returned 2|./libtop.so: copy 3: run returned 3' cat out
    says err 'copy 1: hung'
}

test_a_private_glob_that_can_match_nothing_gets_a_warning() {
    on_x86_64 || return 0
    library libdep.so.1 "$(defining helper)"
    library libtop.so "$(using helper)" ./libdep.so.1 RUNPATH='$ORIGIN'
    library libopener.so "$(calling_dlopen later libdep.so.1)"
    expect 0 eltool load --private='libdep*' --private=libdep ./libtop.so
    says err 'matches --private=libdep;'
    does_not_say err 'libdep*'
    expect 0 eltool load --private=libdep.so.1 ./libopener.so
    same '' cat err
    library libdep.so.1 "$(defining helper)" SONAME=librenamed.so.1
    expect 0 eltool load --private=librenamed.so.1 ./libtop.so
    same '' cat err
}

test_each_python_has_its_own_extension_modules() {
    with_libpython || return 0
    expect 0 "$PLAIN" load --copies=4 --threads --timeout=100 --format=tsv --call=Py_BytesMain "$LIBPYTHON" -- "${PYTHON[@]}" '
import ctypes, decimal, os, sqlite3
assert ctypes.pythonapi.Py_IsInitialized() and sqlite3.connect(":memory:").execute("select 6 * 7").fetchone() == (42,)
os.write(1, b"%d\n" % id(decimal.Decimal))'
    same 4 grep -cx '[0-9]*' <(sort -u err)
}

test_gdb_sees_into_a_copy() {
    on_x86_64 && requires 'gdb, and the right to use it' gdb -q -batch -nx -ex run /bin/true || return 0
    library libinner.so $'int outer(void);\nstatic int inner(int *p) { return *p; }\nint middle(void) { return inner(0); }' -g
    library libtop.so $'int middle(void);\nint outer(void) { int local = 42;\nreturn middle() + local; }' -g ./libinner.so RUNPATH='$ORIGIN'
    expect 0 gdb -q -batch -nx -ex 'set follow-fork-mode child' -ex 'set breakpoint pending on' -ex 'break middle' -ex run \
        -ex up -ex 'print local' -ex continue -ex backtrace --args "$PLAIN" load --private='*' --call=outer ./libtop.so
    says out '$1 = 42'
    same 3 grep -cE '^#(0 .* inner \(p=0x0\) .*:2|1 .* middle .*:3|2 .* outer .*:3)$' <(sed -n '/SIGSEGV/,$p' out)
}

test_gdb_shows_each_copy_its_own_thread_local_variables() {
    on_x86_64 && requires 'gdb, and the right to use it' gdb -q -batch -nx -ex run /bin/true || return 0
    local model
    library libcount.so 'static int count; int next(void) { return ++count; }'
    for model in global-dynamic initial-exec; do
        library libtop.so 'int next(void); __thread int mine = 40; void look_here(void) {}
            int run(void) { mine += next(); look_here(); return 0; }' -g -ftls-model=$model ./libcount.so RUNPATH='$ORIGIN'
        expect 0 gdb -q -batch -nx -ex 'set follow-fork-mode child' -ex 'set breakpoint pending on' -ex 'break look_here' \
            -ex run -ex 'print mine' -ex continue -ex 'print mine' -ex 'gcore core' --args "$PLAIN" load --copies=2 --call=run ./libtop.so
        same '$1 = 41|$2 = 42' grep '^\$' out
        expect 0 gdb -q -batch -nx -ex 'print mine' "$PLAIN" core
        says out '$1 = 42'
    done
}

test_a_copy_that_is_announced_to_gdb_works_as_any_other() {
    on_x86_64 || return 0
    library libstate.so '__thread int number = 5; int add(long n) { return number += n; }'
    ELTOOL_DEBUG_COPIES=1 host @groups/announced.c
}

. shunit2
