#!/bin/bash
# Running processes. What each has loaded and patched is known from what it was told to do.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

started=()

oneTimeTearDown() {
    kill -9 "${started[@]}" 2>/dev/null
    return 0
}

# start COMMAND...: sets pid, once the command has said that it is ready.
start() {
    local tries
    : >said
    "$@" >>said 2>&1 &
    pid=$!
    started+=("$pid") && disown
    for ((tries = 0; tries < 1200; tries++)); do
        grep -q '^ready$' said && return
        kill -0 $pid 2>/dev/null || break
        sleep 0.05
    done
    fail "$* did not start: $(cat said)"
}

# service PATH SOURCE [WORD...]: service.c, which also exports what SOURCE defines.
service() {
    compile "$1" "$2" "$FIXTURES/service.c" -D_GNU_SOURCE -rdynamic -fPIE -pie -Wl,-z,lazy "${@:3}"
}

# An app whose `work` calls frob, and whose `idle` would call spare.
frob_service() {
    library lib/libfrob.so.1 "$(defining frob spare)"
    service app 'void frob(void), spare(void); void work(void) { frob(); } void idle(void) { spare(); }' \
        lib/libfrob.so.1 "$@"
}

# replace PATH SOURCE [WORD...]: as a package manager does.
replace() {
    library new "${@:2}" SONAME="${1##*/}" && mv new "$1"
}

# has ROW COLUMNS COMMAND...
has() {
    rows "$2" "${@:3}" --pid="$pid" >table
    assertTrue "'$1' among $(head -c 600 table)" "grep -qxF -- '$1' table"
}

binds() {
    same "$2" rows status,provider symbols --bindings --pid="$pid" --match="$1"
}

has_no_hook() {
    rows status,symbol symbols --bindings --pid="$pid" >table
    assertTrue 'there are bindings' "grep -q '^bound ' table"
    same '' exits 1 grep -E '^(hooked|missing)' table
}

# Root less the right to follow /proc/PID/map_files, which no other user has.
without_map_files() {
    local limited=()
    [ "$(id -u)" != 0 ] || limited=(setpriv '--bounding-set=-sys_admin,-checkpoint_restore')
    exits 0 "${limited[@]}" eltool "$@"
}

has_the_loaders_order() {
    rows path needed --pid="$pid" | sed 's|.*/||' >ours
    same "$(grep -vx ready said)" cat ours
}

test_libraries_come_in_the_loaders_order() {
    frob_service RUNPATH='$ORIGIN/lib'
    library lib/libd.so '' && library lib/libb.so '' lib/libd.so RUNPATH='$ORIGIN' && library lib/libc2.so ''
    library one.so '' lib/libb.so lib/libc2.so RUNPATH='$ORIGIN/lib'
    library two.so '' lib/libc2.so lib/libb.so RUNPATH='$ORIGIN/lib' && library hook.so ''
    start env LD_PRELOAD=./hook.so ./app local ./one.so local ./two.so
    has_the_loaders_order
    has './hook.so preload current' name,kind,state needed
    has 'libfrob.so.1 runpath needed current' name,found_by,kind,state needed
    has 'one.so dlopen' name,kind needed
    has "libb.so $PWD/one.so" name,needed_by needed
    passes --pid="$pid"
    start ./app local ./one.so local ./two.so close
    has_the_loaders_order
}

test_a_replaced_library_is_read_as_it_is_mapped() {
    frob_service
    start env LD_LIBRARY_PATH=lib ./app call work
    passes --pid="$pid"
    replace lib/libfrob.so.1 "$(defining other frob spare)"
    has 'libfrob.so.1 library-path replaced' name,found_by,state needed
    has 'libc.so.6 current' name,state needed
    expect 0 eltool needed --pid="$pid" && says out '(library-path) [replaced]'
    binds frob "bound $PWD/lib/libfrob.so.1"
    finds 0 'stale-code libfrob.so.1' --pid="$pid"
    has_no_hook
}

test_a_stale_file_is_read_from_memory_without_privileges() {
    local flags
    for flags in -fuse-ld=bfd -fuse-ld=lld -Wl,-z,noseparate-code; do
        frob_service
        library lib/libfrob.so.1 '#include <stdlib.h>
            void frob(void) { free(malloc(1)); } void spare(void) { abort(); }' $flags -Wl,-z,lazy -fno-builtin
        start env LD_LIBRARY_PATH=lib ./app call work
        rm lib/libfrob.so.1
        without_map_files symbols --bindings --pid="$pid" --format=tsv --columns=object,symbol,status |
            grep -E '^[^	]*frob[^	]*	(malloc|abort)|	frob	|hooked' | cut -f2- | sort >table
        same $'abort\tlazy|frob\tbound|malloc\tbound' cat table
    done
}

test_a_link_that_leads_to_a_new_release_makes_the_old_stale() {
    frob_service RUNPATH='$ORIGIN/lib'
    mv lib/libfrob.so.1{,.0} && ln -s libfrob.so.1.0 lib/libfrob.so.1
    start ./app
    passes --pid="$pid"
    cp lib/libfrob.so.1.{0,1} && ln -sf libfrob.so.1.1 lib/libfrob.so.1
    has 'libfrob.so.1 replaced' name,state needed
    rm lib/libfrob.so.1.0
    has 'libfrob.so.1 replaced' name,state needed
}

test_check_tells_what_a_restart_would_meet() {
    frob_service -Wl,-z,now RUNPATH='$ORIGIN/lib'
    start ./app
    replace lib/libfrob.so.1 "$(defining spare)"
    expect 127 ./app
    finds 1 'missing-symbol frob|stale-code libfrob.so.1' --pid="$pid"
    rm lib/libfrob.so.1
    has 'libfrob.so.1 runpath deleted' name,found_by,state needed
    finds 1 'missing-library libfrob.so.1|stale-code libfrob.so.1' --pid="$pid"
}

test_a_restart_opens_the_plugins_again() {
    service app ''
    library base.so "$(defining shared)" && library user.so "$(using shared)"
    library unpacked.so "$(defining api)" && library late.so "$(using api)" ./unpacked.so
    start ./app global ./base.so local ./user.so local ./unpacked.so local ./late.so
    passes --pid="$pid"
    binds shared "bound $PWD/base.so"
    rm unpacked.so
    finds 0 'stale-code unpacked.so' --pid="$pid"
    replace base.so ''
    finds 1 'missing-symbol shared|stale-code base.so|stale-code unpacked.so' --pid="$pid"
}

test_a_program_that_is_replaced_or_gone() {
    frob_service RUNPATH='$ORIGIN/lib'
    ln -s app link
    start "$PWD/link"
    cp app new && mv new app
    has "$PWD/app program replaced" path,kind,state needed
    finds 0 'stale-code app' --pid="$pid"
    same "libfrob.so.1 $PWD/lib/libfrob.so.1" grep frob <(rows name,path needed "/proc/$pid/exe")
    mv app app2
    finds 1 'stale-code app' --pid="$pid"
    ln -sf app2 link
    finds 0 'stale-code link' --pid="$pid"
}

test_a_release_that_a_link_has_come_to_lead_to() {
    frob_service -Wl,-z,now RUNPATH='$ORIGIN/lib'
    mkdir old && mv app lib old && cp -r old new && ln -s old current
    start "$PWD/current/app"
    passes --pid="$pid"
    ln -sfn new current
    finds 0 'stale-code app' --pid="$pid"
    library new/lib/libfrob.so.1 "$(defining spare)"
    expect 127 current/app
    finds 1 'missing-symbol frob|stale-code app' --pid="$pid"
}

test_a_plugin_may_lack_what_it_never_calls() {
    service app '' && library lazy.so 'void nowhere(void); void never(void) { nowhere(); }' -Wl,-z,lazy
    start ./app local ./lazy.so
    binds nowhere 'lazy -'
    passes --pid="$pid"
}

test_a_dropped_preload_is_not_the_plugin_of_its_name() {
    service app '' && library hook.so "$(defining fflush)"
    start env LD_PRELOAD='/absent/hook.so hook.so' ./app local "$PWD/hook.so"
    has 'hook.so dlopen' name,kind needed
    has_no_hook
}

test_a_process_that_keeps_loading_is_never_called_broken() {
    local i status
    library lib/libdep.so "$(defining dep)" && library plugin.so "$(using dep puts)" lib/libdep.so RUNPATH='$ORIGIN/lib'
    program app '#include <dlfcn.h>
        #include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        #include <unistd.h>
        int main(void) {
            puts("ready"), fflush(stdout);
            for (;;) { dlclose(dlopen("./plugin.so", RTLD_NOW)); free(strdup(getenv("TOKEN"))); usleep(100); }
        }'
    start env TOKEN=hunter2-hunter2-hunter2 ./app
    for i in {1..40}; do
        command eltool needed --pid="$pid" && command eltool symbols --bindings --pid="$pid"
        status=$?
        [ $status = 0 ] || echo "status $status in round $i"
    done >answers 2>err
    kill "$pid"
    same '' exits 1 grep -E 'hunter2|not found|hooked|missing|replaced|deleted|status [^2]' answers
    says answers libc.so.6
}

test_a_process_that_is_stuck_in_its_loader() {
    frob_service && mkdir stuck && mkfifo stuck/libfrob.so.1
    start sh -c 'echo ready; LD_LIBRARY_PATH=stuck exec ./app'
    until grep -q ld- "/proc/$pid/maps" && [ "$(readlink "/proc/$pid/exe")" = "$PWD/app" ]; do sleep 0.05; done
    refuses 'is still loading' eltool symbols --bindings --pid="$pid"
}

test_a_daemon_that_has_left_its_folder_and_its_environment() {
    frob_service && library hook.so "$(defining spare)"
    start env LD_LIBRARY_PATH=lib ./app chdir /
    has "$PWD/lib/libfrob.so.1 library-path current" path,found_by,state needed
    passes --pid="$pid"
    mkdir bin && start env -C bin LD_LIBRARY_PATH=../lib ../app chdir /
    has "$PWD/lib/libfrob.so.1 current" path,state needed
    passes --pid="$pid"
    start env LD_LIBRARY_PATH="$PWD/lib" LD_PRELOAD="$PWD/hook.so" ./app call idle title
    has "$PWD/hook.so preload" path,kind needed
    binds spare "bound $PWD/hook.so"
    passes --pid="$pid"
}

test_a_program_that_was_started_through_the_loader() {
    frob_service
    start "$(readelf -p .interp app | grep -o '/.*')" --library-path lib ./app call work
    has "$PWD/app libfrob.so.1" file,name needed
    has_no_hook
    passes --pid="$pid"
}

test_slots_that_are_lazy_bound_or_hooked() {
    frob_service RUNPATH='$ORIGIN/lib' && library spy.so "$(defining spy frob)"
    start ./app call work local ./spy.so hook frob spy
    binds spare "lazy $PWD/lib/libfrob.so.1"
    has "frob hooked $PWD/spy.so $PWD/lib/libfrob.so.1 spy" symbol,status,provider,displaced,hook symbols --bindings
    same 1 grep -c hooked table
    start ./app call work local ./spy.so hook frob frob
    binds frob "hooked $PWD/spy.so"
    start ./app call work hook frob -
    has 'frob hooked - [anonymous]' symbol,status,provider,hook symbols --bindings
}

test_an_ifunc_is_no_hook_but_can_be_hooked() {
    library libchosen.so "$(defining elsewhere)"
    library libpick.so 'void elsewhere(void); static void own(void) {}
        static void *near(void) { return own; } static void *far(void) { return elsewhere; }
        void first(void) __attribute__((ifunc("near"))), second(void) __attribute__((ifunc("far")));' \
        ./libchosen.so RUNPATH='$ORIGIN'
    service app '#include <time.h>
        void first(void), second(void); void spy(void) {} void work(void) { first(); second(); time(0); }' \
        ./libpick.so RUNPATH='$ORIGIN'
    start ./app call work
    has_no_hook
    start ./app call work hook first spy
    binds first "hooked $PWD/app"
}

test_a_variable_that_the_program_changes_is_no_hook() {
    library lib/libfrob.so.1 "$(defining frob)"
    service app 'void frob(void); void (*handler)(void) = frob; void work(void) { handler = work; }' \
        lib/libfrob.so.1 RUNPATH='$ORIGIN/lib'
    start ./app call work
    has_no_hook
}

test_the_flags_of_dlopen_make_no_hook() {
    local own='void name(void) {} void work(void) { name(); }'
    service app "$(defining name)"
    library deep.so "$own" && library first.so "$(defining shared)" && library second.so "$(defining shared)"
    library user.so 'void shared(void); __attribute__((weak)) void hidden(void); void work(void) { shared(); }
        void *maybe(void) { return hidden; }' && library local.so "$(defining hidden)"
    start ./app deep ./deep.so call work local ./local.so local ./first.so global ./second.so local ./user.so call work
    binds name "bound $PWD/deep.so"
    binds shared "bound $PWD/second.so"
    binds hidden 'weak -'
    has_no_hook
}

test_another_namespace_has_its_own_libraries() {
    frob_service RUNPATH='$ORIGIN/lib'
    library apart.so "$(using frob puts)" lib/libfrob.so.1 RUNPATH='$ORIGIN/lib'
    start ./app apart ./apart.so
    requires 'glibc 2.35, which lists its namespaces' grep -q GLIBC_2.35 "$(gcc -print-file-name=libc.so.6)" || return 0
    same 2 grep -cx libfrob.so.1 <(rows name needed --pid="$pid")
    has_no_hook
    passes --pid="$pid"
}

test_musl() {
    requires musl command -v musl-gcc || return 0
    local compiler=musl-gcc
    library lib/libfrob.so.1 "$(defining frob)" && library spy.so "$(defining spy)" && library hook.so ''
    service app 'void frob(void); void work(void) { frob(); } char __data_start[1] = {1};' lib/libfrob.so.1
    start env LD_LIBRARY_PATH=lib LD_PRELOAD=./hook.so ./app local ./spy.so hook frob spy
    has_the_loaders_order
    has 'libfrob.so.1 library-path current' name,found_by,state needed
    binds frob "hooked $PWD/spy.so"
    same 1 grep -c hooked <(rows status symbols --bindings --pid="$pid")
    passes --pid="$pid"
}

test_a_static_program() {
    program app '#include <unistd.h>
        int main(void) { if (write(1, "ready\n", 6) > 0) pause(); return 0; }' -static
    start ./app
    same '' rows name needed --pid="$pid"
    cp app new && mv new app
    finds 0 'stale-code app' --pid="$pid"
}

test_a_process_has_its_own_root() {
    local user=
    [ "$(id -u)" = 0 ] || user=-r
    requires 'mount namespaces' as_root unshare -m true || return 0
    frob_service RUNPATH=/opt && make_root root && mkdir root/{opt,old} && cp app root
    cp lib/libfrob.so.1 root/opt
    start unshare $user chroot root /app
    has "$PWD/root/opt/libfrob.so.1 runpath current" path,found_by,state needed
    passes --pid="$pid"
    start unshare $user -m sh -c 'mount --bind root root && cd root && pivot_root . old && exec /app call work'
    has "/proc/$pid/root/opt/libfrob.so.1 runpath current" path,found_by,state needed
    has_no_hook
    passes --pid="$pid"
    replace root/opt/libfrob.so.1 "$(defining frob)"
    finds 1 'missing-symbol spare|stale-code libfrob.so.1' --pid="$pid"
}

test_a_process_that_has_changed_its_root_since_its_start() {
    local user=
    [ "$(id -u)" = 0 ] || user=-r
    requires 'chroot or user namespaces' as_root chroot / true || return 0
    frob_service RUNPATH='$ORIGIN/lib' && mkdir empty
    start unshare $user ./app chroot empty
    has "$PWD/lib/libfrob.so.1 current" path,state needed
    passes --pid="$pid"
}

test_of_the_environment_only_the_loaders_variables_show() {
    service app ''
    start env TOKEN=hunter2 LD_PRELOAD=absent.so ./app
    finds 0 'ignored-preload absent.so' --pid="$pid"
    expect 0 eltool needed --explain --pid="$pid"
    says out 'starts without the preloaded library absent.so'
    does_not_say out hunter2
}

test_a_process_that_cannot_be_read() {
    service app ''
    refuses 'process 4194303 does not exist' eltool needed --pid=4194303
    start ./app loop
    until [ "$(cut -d' ' -f3 "/proc/$pid/stat")" = S ]; do sleep 0.05; done
    refuses 'damaged list of loaded objects' eltool check --pid="$pid"
    start sh -c 'sleep 0.2 & echo $! >child; echo ready; exec sleep 600'
    until [ "$(cut -d' ' -f3 "/proc/$(cat child)/stat")" = Z ]; do sleep 0.05; done
    refuses 'has ended' eltool needed --pid="$(cat child)"
    refuses 'takes the place of the files' eltool needed --pid="$pid" app
    refuses 'its own root' eltool needed --pid="$pid" --root=.
    refuses 'symbols --bindings' eltool symbols --pid="$pid"
    if grep -qs '(kthreadd)' /proc/2/stat; then refuses 'kernel thread' eltool needed --pid=2; fi
    requires 'user namespaces' unshare -U true || return 0
    refuses 'permission' unshare -U eltool needed --pid="$pid"
}

test_the_library_reads_a_process() {
    host 'static void count(const struct eltool_binding *binding, void *hooks) {
            *(int *)hooks += binding->status == ELTOOL_HOOKED;
        }
        int main(void) {
            struct eltool_target *plain = eltool_target_open(NULL, &error);
            FAILS(eltool_process_open_running(plain, &error), ELTOOL_INVALID, "without a pid");
            CHECK(!eltool_target_program(plain));
            eltool_target_close(plain);
            struct eltool_target *target =
                eltool_target_open(&(struct eltool_target_options){sizeof(struct eltool_target_options), .pid = getpid()}, &error);
            CHECK(target && strstr(eltool_target_program(target), "/host"));
            struct eltool_process *process = eltool_process_open_running(target, &error);
            int hooks = 0;
            CHECK(process && eltool_process_info(process)->file->state == ELTOOL_STATE_CURRENT);
            CHECK(eltool_process_bindings(process, count, &hooks, &error) && !hooks);
            eltool_process_close(process);
            eltool_target_close(target);
            return 0;
        }'
}

. shunit2
