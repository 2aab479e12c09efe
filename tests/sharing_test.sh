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
    library libuntyped.so @untyped_entries.c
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
    host @api/targets.c -- two_processes
}

test_a_call_of_dlopen_counts_for_later_processes_only() {
    users_of_f
    library b/user.so 'int f(void); int (*use)(void) = f;'
    library b/libf.so 'int f(void) { return 2; }' SONAME=
    host @api/targets.c -- dlopen_calls
}

# musl ignores versions, so what it finds for a library proves nothing for glibc.
test_what_one_loader_found_does_not_serve_another() {
    library linked/libbase.so 'int f, g;' -nostdlib VERSIONS='V1 { g; }; V2 { f; };'
    library lib/libbase.so 'int f, g;' -nostdlib VERSIONS='V1 { f; }; V2 { g; };'
    library lib/libmid.so 'extern int f; int *use = &f;' -nostdlib linked/libbase.so
    compiler=musl-gcc program a '' +libmid.so RPATH="$PWD/lib"
    program b '' +libmid.so RPATH="$PWD/lib"
    starts 0 a
    starts 1 b
    same 'b f@V2' exits 1 rows file,subject check -j1 a b
}

test_a_damaged_library_is_named_as_each_file_finds_it() {
    library one/libx.so 'int x;' -nostdlib
    overwrite one/libx.so $(($(section_offset one/libx.so .gnu.hash) + 8)) 4 3
    mkdir two && ln one/libx.so two/
    program one/app '' +libx.so RUNPATH='$ORIGIN'
    cp one/app two/
    expect 2 eltool symbols --bindings -j1 one/app two/app
    says err "two/app: $PWD/two/libx.so: the Bloom filter"
}

# Libraries of three names in three folders, each with some of the symbols under some version.
random_libraries() {
    local folder name script source symbol earlier
    for folder in linked a b; do
        earlier=()
        for name in libp.so libq.so libr.so; do
            source="int ${name%.so};" script=
            for symbol in f g h; do
                case $((RANDOM % 4)) in
                0) source+="extern int $symbol; int *${name%.so}_$symbol = &$symbol;" ;;
                1 | 2) source+="int $symbol;" script+="V$symbol$((RANDOM % 2)) { $symbol; };" ;;
                esac
            done
            ((RANDOM % 4)) || script=
            library "$folder/$name" "$source" -nostdlib "${earlier[@]}" ${script:+"VERSIONS=$script"}
            ((RANDOM % 3 == 0)) || earlier+=("linked/$name")
        done
    done
}

random_programs() {
    local i compilers=(gcc gcc musl-gcc) names=(+libp.so +libq.so +libr.so) folders=(a b linked nowhere)
    mkdir -p shared && mv "a/${names[RANDOM % 3]#+}" shared/
    for i in {1..8}; do
        compiler=${compilers[RANDOM % 3]} program "app$i" "int $( ((RANDOM % 2)) && echo f || echo e);" -rdynamic \
            "${names[@]:RANDOM % 3}" RPATH="$PWD/shared:\$ORIGIN/${folders[RANDOM % 4]}"
    done
}

# Prints the output and the messages, and keeps the highest status in $highest.
answer() {
    command eltool "$@" --format=tsv 2>&1
    local status=$?
    ((status <= highest)) || highest=$status
}

test_a_batch_gives_what_its_files_give_one_by_one() {
    local seed question file files highest alone
    for seed in 1 2 3 4; do
        RANDOM=$seed
        random_libraries
        random_programs
        for question in check 'needed --explain' 'symbols --bindings' layout; do
            # shellcheck disable=SC2086 # a command and its option
            for files in 'app1 app2 app3 app4 app5 app6 app7 app8' 'app8 app7 app6 app5 app4 app3 app2 app1'; do
                highest=0
                for file in $files; do answer $question "$file"; done >apart
                alone=$highest highest=0
                answer $question -j1 $files >together
                assertEquals "status of $question, seed $seed" "$alone" "$highest"
                assertTrue "$question gives an answer" "[ $highest -le 1 ]"
                assertEquals "$question, seed $seed" '' "$(diff <(sort apart) <(sort together) | head -n 4)"
            done
        done
    done
}

# A folder is listed once it has been searched often. The kernel refuses the path all the same.
test_a_path_that_is_too_long_ends_the_list_however_often_it_is_tried() {
    local long=$PWD name=lib_with_a_name_that_takes_the_path_past_its_limit.so i
    while [ ${#long} -lt 4060 ]; do long+=/abcdefghijklmno; done
    mkdir -p "$long"
    library "real/$name" ''
    program app0 '' "+$name" "RUNPATH=$long:$PWD/real"
    expect 127 ./app0
    for i in {1..79}; do cp app0 "app$i"; done
    same 80 grep -c . <(exits 1 rows file check -j1 app*)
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
