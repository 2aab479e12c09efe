#!/bin/bash
# What a target remembers from one file must not change the next answer.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

# fails_among FAILING FILE...: of these files, in one run on one thread, only these do not load.
fails_among() {
    expect 1 eltool needed -j1 --format=tsv "${@:2}"
    same "$1" sed '/is taken to be run/d; s/^eltool: \([^:]*\):.*/\1/' err
}

test_a_version_is_sought_again_in_another_library() {
    library new/libbase.so 'int f;' VERSIONS='V2 { f; };'
    library old/libbase.so 'int f;' VERSIONS='V1 { f; };'
    library libmid.so 'extern int f; int *p = &f;' new/libbase.so
    program good '' +libmid.so RPATH="$PWD:$PWD/new"
    program bad '' +libmid.so RPATH="$PWD:$PWD/old"
    starts 0 good
    starts 1 bad
    fails_among 'bad|bad' good bad good bad
}

test_a_name_stands_for_a_library_in_one_process_only() {
    empty_libraries lib/libx.so
    program finds '' +libx.so RUNPATH='$ORIGIN/lib'
    program lacks '' +libx.so
    starts 1 lacks
    fails_among lacks finds lacks finds
}

test_dlopen_judges_a_cached_library_for_itself() {
    requires 'root or user namespaces' as_root true || return 0
    make_root root
    library root/opt/libx.so '' -Wl,-z,nodlopen
    library root/plugin.so '' +libx.so
    program root/app '' +libx.so
    program root/host @opener.c
    echo /opt >root/etc/ld.so.conf
    as_root ldconfig -X -r root
    expect 0 as_root chroot root /app
    expect 1 as_root chroot root /host /plugin.so
    fails_among root/plugin.so --root=root --host=root/host root/app root/plugin.so
}

test_an_interpreter_of_another_machine_is_refused_by_every_thread() {
    on_x86_64 || return 0
    narrow_library ld.so
    program app '' -Wl,--dynamic-linker="$PWD/ld.so"
    ./app 2>/dev/null
    assertEquals 'the kernel refuses it' 126 $?
    mkdir tree && seq -f tree/%.0f 200 | xargs -n 1 ln app
    local jobs
    for jobs in 1 4; do
        expect 1 eltool needed -j$jobs --format=tsv tree
        same 200 grep -c 'is 32-bit' err
        same 200 grep -c 'link the program again' err
    done
}

test_a_library_is_not_told_to_change_its_interpreter() {
    on_x86_64 || return 0
    mkdir -p root/lib64 && echo text >root/lib64/ld-linux-x86-64.so.2
    library root/libx.so 'int x;' -Wl,--no-as-needed -lc
    expect 1 eltool needed --format=tsv --root=root root/libx.so
    says err 'is not ELF; restore that file'
}

test_files_keep_their_order_while_the_walk_goes_on() {
    library libx.so 'int x;' -nostdlib
    mkdir -p tree/{10..49}/{a,b,empty}
    printf '%s\n' tree/{10..49}/{a/{10..29},b/{10..12},c} >wanted
    xargs -n 1 ln libx.so <wanted
    local jobs
    for jobs in 1 2 64; do
        expect 0 eltool symbols -j$jobs --format=tsv --columns=file --match=x tree
        same "$(cat wanted)" cat out
    done
}

test_a_walk_needs_no_types_in_the_folders() {
    library libuntyped.so '#define _GNU_SOURCE
        #include <dirent.h>
        #include <dlfcn.h>
        #include <unistd.h>
        int scandir64(const char *folder, struct dirent64 ***entries,
                      int (*filter)(const struct dirent64 *),
                      int (*order)(const struct dirent64 **, const struct dirent64 **)) {
            int count = ((int (*)())dlsym(RTLD_NEXT, "scandir64"))(folder, entries, filter, order);
            for (int i = 0; i < count; i++) (*entries)[i]->d_type = DT_UNKNOWN;
            unlink("tree/gone");
            return count;
        }'
    mkdir -p tree/deep && mkfifo tree/pipe && touch tree/gone
    library tree/deep/libx.so 'int x;' -nostdlib
    expect 2 env LD_PRELOAD=./libuntyped.so "$PLAIN" symbols --format=tsv --columns=file --match=x tree
    same tree/deep/libx.so cat out
    same 'eltool: tree/gone: No such file or directory' cat err
}

test_work_towards_a_limit_is_counted_in_each_process() {
    on_x86_64 || return 0
    forge >lib0.so && forge needs=1 versions=20000 symbols=12000 | tee lib1.so >lib2.so
    forge needs=2 >x.so && forge needs=3 >y.so
    refuses 'needs too many versions' eltool needed -j1 --library-path=. x.so y.so
}

test_messages_follow_their_own_rows_on_any_number_of_threads() {
    local i jobs wanted=()
    library fine.so '' -nostdlib +libc.so.6
    library broken.so '' -nostdlib +libabsent.so
    mkdir tree
    for i in {1000..1599}; do
        if ((i % 37)); then
            ln fine.so "tree/$i.so" && wanted+=("tree/$i.so")
        else
            ln broken.so "tree/$i.so" && wanted+=("tree/$i.so" "eltool: tree/$i.so")
        fi
    done
    for jobs in 1 2 8; do
        exits 1 eltool needed -j$jobs --format=tsv --columns=file tree >both 2>&1
        same "$(printf '%s\n' "${wanted[@]}")" uniq <(cut -d: -f1,2 both)
    done
}

test_a_pipe_among_regular_files_is_not_opened() {
    library libx.so ''
    mkfifo pipe
    (echo unread >pipe) &
    refuses 'pipe: is a pipe' eltool needed libx.so pipe
    same unread timeout 60 cat pipe
    wait
}

TARGETS='#define TARGET(...) eltool_target_open(&(struct eltool_target_options){sizeof(struct eltool_target_options), __VA_ARGS__}, &error)
static void note(const struct eltool_binding *binding, void *provider) {
    if (!strcmp(binding->symbol, "f") && binding->provider) *(const char **)provider = binding->provider->path;
}
static int takes_f_from(struct eltool_process *process, const char *path) {
    const char *provider = "";
    CHECK(process && eltool_process_bindings(process, note, &provider, &error));
    return strstr(provider, path) != NULL;
}'

users_of_f() {
    library a/libf.so 'int f(void) { return 1; }'
    library b/libf.so 'int f(void) { return 2; }'
    program a/app 'int f(void); int main(void) { return f(); }' a/libf.so RUNPATH='$ORIGIN'
    cp a/app b/app
    expect 1 a/app
    expect 2 b/app
}

# No search of its own finds libf.so, so only the names of its process can tell that it is loaded.
test_two_processes_of_one_target_may_be_open() {
    users_of_f
    library a/libf.so 'int f(void) { return 1; }
        __attribute__((section(".note.dlopen"), used, aligned(4))) static const struct {
            unsigned owner_size, size, type; char owner[4], text[28];
        } note = {4, 28, 0x407c0c0a, "FDO", "[{\"soname\":[\"libf.so\"]}]"};'
    host "$TARGETS"'
    static void keep(const struct eltool_optional *optional, void *path) { *(char **)path = strdup(optional->path ? optional->path : ""); }
    int main(void) {
        char *path = NULL;
        struct eltool_target *target = eltool_target_open(NULL, &error);
        struct eltool_process *a = eltool_process_open(target, "a/app", &error), *b = eltool_process_open(target, "b/app", &error);
        CHECK(eltool_process_optionals(a, eltool_process_info(a)->file->next, keep, &path, &error) && strstr(path, "a/libf.so"));
        CHECK(takes_f_from(b, "b/libf.so") && takes_f_from(a, "a/libf.so"));
        free(path), eltool_process_close(a), eltool_process_close(b), eltool_target_close(target);
    }'
}

test_a_sibling_gives_no_stale_answers() {
    users_of_f
    host "$TARGETS"'
    int main(void) {
        struct eltool_target *first = eltool_target_open(NULL, &error), *second = TARGET(.sibling = first);
        struct eltool_process *process = eltool_process_open(first, "a/app", &error);
        CHECK(takes_f_from(process, "a/libf.so") && rename("a/libf.so", "a/gone") == 0);
        eltool_process_close(process), eltool_target_close(first);
        process = eltool_process_open(second, "a/app", &error);
        CHECK(process && !eltool_process_info(process)->loads);
        eltool_process_close(process), eltool_target_close(second);
    }'
}

test_regular_files_may_turn_out_otherwise() {
    users_of_f
    ln -s a/app link && mkfifo pipe
    host "$TARGETS"'
    int main(void) {
        struct eltool_target *target = TARGET(.regular_files = true);
        struct eltool_process *process = eltool_process_open(target, "link", &error);
        CHECK(takes_f_from(process, "a/libf.so"));
        FAILS(eltool_file_open(target, "pipe", &error), ELTOOL_WRONG_KIND, "is a pipe");
        FAILS(eltool_process_open(target, "absent", &error), ELTOOL_SYSTEM, "No such file");
        eltool_process_close(process), eltool_target_close(target);
    }'
}

# More than a target remembers.
test_ten_thousand_libraries_on_two_threads() {
    local i
    forge >empty.so && forge needs=500 >user.so
    mkdir -p {0..19}/d0
    for i in {0..19}; do seq -f "$i/d0/lib%.0f.so" 0 499; done | xargs -n 200 sh -c 'tee "$@" <empty.so' sh >/dev/null
    for i in {0..19}; do library "$i/user.so" '' -nostdlib +user.so SONAME= RPATH="$PWD:\$ORIGIN/d0"; done
    expect 0 eltool needed -j2 --format=tsv --columns=file,path {0..19}/user.so {0..19}/user.so
    same 20000 grep -cE '^([0-9]+)/user.so	.*/\1/d0/lib[0-9]+.so$' out
}

. shunit2
