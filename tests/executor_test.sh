#!/bin/bash
# The executor: what comes back is what the code that was put there does.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

test_machine_code_runs_and_may_crash_or_hang() {
    on_x86_64 || return 0
    host @executor/code.c
}

test_a_reply_costs_what_it_holds_whatever_the_room() {
    on_x86_64 || return 0
    host @executor/room.c
}

test_the_parents_handlers_and_streams_stay_its_own() {
    on_x86_64 || return 0
    # ThreadSanitizer allows no thread in the child of a process that has several.
    plain_host @executor/inheritance.c
    same 'first words|last words|parent|child' cat out parents childs
}

test_libraries_stay_loaded_between_requests() {
    on_x86_64 || return 0
    library state.so 'static int n; int count(void) { return n++; } int close_all(void) { closefrom(3); return 0; }' \
        -include unistd.h VERSIONS='V1 { *; };'
    host @executor/libraries.c
}

is_running() {
    grep -qs '^State:.[^Z]' "/proc/$1/status"
}

test_the_child_ends_with_its_parent_and_not_with_a_thread() {
    on_x86_64 || return 0
    local tries=300
    BUILD=${PLAIN%/*} LIBRARY_FLAGS='' with_library orphan "$FIXTURES/executor/orphan.c"
    expect 142 sh -c './orphan; exit $?'
    while is_running "$(cat out)" && ((tries--)); do sleep 0.1; done
    assertTrue 'it had a child' '[ -s out ]'
    assertFalse 'the child is left' "is_running $(cat out)"
}

. shunit2
