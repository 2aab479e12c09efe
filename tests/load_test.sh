#!/bin/bash
# eltool load: what happens in the child is what its fixture was built to do.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

# The sanitizers would catch the crashes that these tests make on purpose.
export PATH=${PLAIN%/*}:$PATH
CRASH='{ *(volatile int *)0 = 0; __builtin_abort(); }'

test_a_sound_library_loads() {
    on_x86_64 || return 0
    library plain.so ''
    same 'plain.so: loaded' eltool load plain.so
    same 'plain.so 1 load plain.so - - -|plain.so 2 load plain.so - - -' \
        rows file,copy,step,object,symbol,result,failure load --copies=2 plain.so
    expect 0 eltool load --help
    says out 'runs its code'
}

test_each_copy_is_called_with_the_arguments() {
    on_x86_64 || return 0
    library echo.so 'int calls; int run(int argc, char **argv) {
        printf("%d %d %s %c\n", ++calls, argc, argv[0], getopt(argc, argv, "v")); return 0; }' \
        -include stdio.h -include unistd.h
    expect 0 eltool load --call=run --copies=2 echo.so -- name word -v
    same '1 3 name v|1 3 name v|echo.so: copy 1: run returned 0|echo.so: copy 2: run returned 0' cat out
    expect 0 eltool load --call=run --format=tsv --columns=step,symbol,result echo.so -- name -v
    same $'call\trun\t0' cat out
    same '1 2 name v' cat err
}

test_a_result_other_than_0_is_status_1() {
    on_x86_64 || return 0
    library fails.so 'int run(int argc, char **argv) { return argc || *argv ? 9 : -3; }'
    expect 1 eltool load --call=run fails.so
    same 'fails.so: run returned -3' cat out
    same -3 jq .result <(exits 1 eltool load --call=run --format=json fails.so)
}

test_a_crash_is_reported_with_its_step() {
    on_x86_64 || return 0
    library early.so "__attribute__((constructor)) static void start(void) $CRASH"
    library late.so "__attribute__((destructor)) static void stop(void) $CRASH"
    library user.so '' ./early.so RUNPATH='$ORIGIN'
    library call.so "int run(void) $CRASH"
    library resolver.so "static void *pick(void) $CRASH"' int f(void) __attribute__((ifunc("pick"))); void *p = f;'
    expect 1 eltool load early.so
    says err 'early.so: crashed (Segmentation fault) in the constructor start of early.so'
    expect 1 eltool load user.so
    says err "in a constructor of $PWD/early.so"
    expect 1 eltool load late.so
    says err 'in the destructor stop of late.so'
    library stays.so "__attribute__((destructor)) static void stop(void) $CRASH" -Wl,-z,nodelete
    same 'load -|destructor stop' exits 1 rows step,symbol load stays.so
    expect 1 eltool load resolver.so
    says err 'in the resolver'
    expect 1 eltool load --call=run call.so
    says err 'in the call of run'
    same 'constructor early.so start crashed (Segmentation fault)' exits 1 rows step,object,symbol,failure load early.so
}

test_a_hang_or_an_exit_is_reported() {
    on_x86_64 || return 0
    library odd.so 'int hang(void) { for (;;) pause(); } int leave(void) { exit(0); }
        int second(void) { return getenv("SEEN") ? abort(), 0 : putenv("SEEN=1"); }' -include stdlib.h -include unistd.h
    expect 1 eltool load --call=hang --timeout=1 odd.so
    says err 'hung for 1 s in the call of hang'
    expect 1 eltool load --call=leave odd.so
    says err 'exited with status 0 in the call of leave'
    same '1 0 -|2 - crashed (Aborted)' exits 1 rows copy,result,failure load --call=second --copies=3 odd.so
}

test_forks_and_closed_descriptors_change_no_verdict() {
    on_x86_64 || return 0
    library odd.so 'int tidy(void) { closefrom(3); return 0; }
        int split(void) { if (fork()) wait(0), abort(); return 0; }' \
        -include stdlib.h -include sys/wait.h -include unistd.h
    expect 0 eltool load --call=tidy odd.so
    same '1 - crashed (Aborted)' exits 1 rows copy,result,failure load --call=split --copies=2 odd.so
}

test_what_will_not_load_runs_nothing() {
    on_x86_64 || return 0
    local touch='#include <fcntl.h>
        __attribute__((constructor)) static void start(void) { creat("ran", 0600); }'
    library sound.so "$touch int data;"
    library lacking.so "$touch int elf_version(int); int f(void) { return elf_version(0); }"
    library lib/libneeded.so ''
    library user.so "$touch" lib/libneeded.so
    expect 1 eltool load lacking.so
    says err 'uses elf_version, which nothing defines'
    expect 1 eltool load user.so
    says err libneeded.so
    expect 1 eltool load --call=absent sound.so
    says err 'does not export absent'
    expect 1 eltool load --call=data sound.so
    says err 'data is a variable'
    assertFalse 'a constructor ran' '[ -e ran ]'
    expect 0 eltool load --library-path=lib user.so
    assertTrue 'the constructor ran' '[ -e ran ]'
}

test_wrong_input_is_status_2() {
    on_x86_64 || return 0
    foreign_library foreign.so
    refuses 'x86-64 with glibc' eltool load foreign.so
    refuses 'is a program' eltool load /bin/true
    refuses 'No such file' eltool load absent.so
    refuses 'name a library' eltool load
    refuses 'one library' eltool load foreign.so foreign.so
}

test_a_crash_is_told_whatever_becomes_of_signals() {
    on_x86_64 || return 0
    library libx.so '__attribute__((constructor)) static void start(void) { raise(SIGBUS); }' -include signal.h
    expect 1 env --ignore-signal=CHLD "$PLAIN" load libx.so
    cat err >>out
    says out 'Bus error'
}

. shunit2
