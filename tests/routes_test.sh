#!/bin/bash
# calls --preload, against a run of the program with the same LD_PRELOAD.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

# hook NAME [WORD...]: hook.so, whose function ends the process with status 7.
hook() {
    library hook.so "void _exit(int); void hook(void) __asm__(\"$1\"); void hook(void) { _exit(7); }" "${@:2}"
}

# counted COLUMNS ARGUMENT...: the distinct rows that count.
counted() {
    rows "counts,$1" calls --preload="${preload-./hook.so}" "${@:2}" | sed -n 's/^yes //p' | uniq
    return "${PIPESTATUS[0]}"
}

# reaches SYMBOL: ./app really calls the hook, and eltool finds no way round.
reaches() {
    expect 7 env LD_PRELOAD="${preload-./hook.so}" ./app
    same hooked counted kind app "$1"
}

# misses SYMBOL 'KIND SYMBOL|...' [TEXT]: ./app really gets by the hook, in these ways.
misses() {
    expect 0 env LD_PRELOAD="${preload-./hook.so}" ./app
    assertEquals "routes to $1 ${compiler-}" "${2//|/$'\n'}" "$(wanted_status=1 counted kind,symbol app "$1")"
    expect 1 eltool calls --preload="${preload-./hook.so}" app "$1"
    says out "${3-fix:}"
    assertEquals 'long lines' '' "$(grep -v ' shim' out | awk 'length > 80')"
}

# frob_library [WORD...]: libfrob.so, in which outer calls frob.
frob_library() {
    library libfrob.so 'int frob(void) { return 0; } int outer(void) { return frob(); }' "$@"
}

# calling FUNCTION [WORD...]: app, which calls a function of libfrob.so.
calling() {
    program app "int $1(void); int main(void) { return $1(); }" libfrob.so RUNPATH='$ORIGIN' "${@:2}"
}

# asking EXPRESSION [WORD...]: app, which calls the function that the expression gives.
asking() {
    program app "#include <dlfcn.h>
        int main(int count, char **words) { return ((int (*)(void))$1)(); }" -D_GNU_SOURCE RUNPATH='$ORIGIN' "${@:2}"
}

test_headers_rename_a_function() {
    local source='#include <fcntl.h>
        int main(int count, char **words) { return open("/", count - 1) < 0; }'
    hook open
    program app "$source" -U_FORTIFY_SOURCE && reaches open
    program app "$source" -D_FILE_OFFSET_BITS=64 && misses open 'other-name open64' 'fix: hook open64 too'
    program app "$source" -O2 -D_FORTIFY_SOURCE=2 && misses open 'other-name __open_2'
    program app "$source" -O2 -D_FORTIFY_SOURCE=2 -D_FILE_OFFSET_BITS=64 && misses open 'other-name __open64_2'
    hook __open64_2 && reaches open
    compiler=musl-gcc hook open
    compiler=musl-gcc program app "$source" -O2 -D_FORTIFY_SOURCE=2 -D_FILE_OFFSET_BITS=64 && reaches open
    hook sscanf
    program app '#include <stdio.h>
        int main(void) { return sscanf("a", "b"); }'
    misses sscanf "other-name $(nm -Dj app | grep -o '__isoc.*sscanf')"
}

# The C library is a stand-in, since no one release exports all of these.
test_each_mark_of_the_c_library() {
    local pair names=(stat:__xstat64 lstat:__lxstat fstatat:__fxstatat64 mknod:__xmknod strtol:__isoc23_strtol
        stat:__stat64_time64 localtime_r:__localtime64_r clock_gettime:__clock_gettime64 pread:__pread64_chk
        preadv2:preadv64v2 lockf:lockf64 strerror_r:__xpg_strerror_r)
    local strangers=(strtof:strtof64 exit:_exit open:openat stat:statx re_match:re_match_2)
    local compiler='gcc -nostdlib -fno-builtin -w'
    for pair in "${names[@]}" "${strangers[@]}"; do
        library lib/libc.so.6 "$(defining "${pair#*:}")"
        library libuser.so "$(using "${pair#*:}")" lib/libc.so.6
        library hook.so "$(defining "${pair%:*}")"
        [[ " ${names[*]} " == *" $pair "* ]] || pair=${pair%:*}:
        assertEquals "$pair" "${pair#*:}" "$(wanted_status=1 counted symbol --library-path=lib libuser.so "${pair%:*}")"
    done
}

test_an_alias_is_a_way_round_but_a_similar_name_is_not() {
    library libfrob.so 'int frob(void) { return 0; } int twiddle(void) __attribute__((alias("frob")));
        int frob64(void) { return 64; }'
    hook frob
    calling twiddle && misses frob 'other-name twiddle' 'another name for frob'
    program app 'int frob(void), frob64(void); int main(void) { return frob64() + frob(); }' libfrob.so RUNPATH='$ORIGIN'
    reaches frob
}

test_a_hook_that_is_not_exported() {
    frob_library && calling frob
    compiler=g++ library hook.so 'int frob(void) { return 7; }'
    misses frob 'no-hook frob' 'declare the hook extern "C"'
    hook frob -fvisibility=hidden && misses frob 'no-hook frob' 'keeps it hidden'
    hook frob -fvisibility=hidden -s && misses frob 'no-hook frob' 'no preloaded library exports frob'
}

test_only_glibc_minds_the_version() {
    frob_library VERSIONS='V1 { *; };' && calling frob
    hook frob && reaches frob
    hook frob VERSIONS='V1 { *; };' && reaches frob
    hook frob VERSIONS='V2 { *; };' && misses frob 'other-version frob' 'asks for version V1'
    local compiler=musl-gcc
    frob_library VERSIONS='V1 { *; };' && calling frob
    hook frob VERSIONS='V2 { *; };' && reaches frob
}

test_the_program_comes_first_unless_it_passes_the_call_on() {
    local main='int outer(void); int main(void) { return outer(); }'
    frob_library && hook frob
    program app "int frob(void) { return 0; } $main" libfrob.so RUNPATH='$ORIGIN'
    misses frob 'shadowed frob' 'app defines frob itself'
    program app "void *dlsym(void *, const char *);
        int frob(void) { return ((int (*)(void))dlsym((void *)-1, \"frob\"))(); } $main" libfrob.so RUNPATH='$ORIGIN'
    reaches frob
}

test_a_programs_plt_entry_leads_on() {
    library libfrob.so 'int frob(void) { return 0; } int outer(void) { int (*volatile f)(void) = frob; return f(); }'
    program app 'int frob(void), outer(void); int main(void) { void *volatile f = frob; return outer(); }' \
        libfrob.so RUNPATH='$ORIGIN' -fno-pie -no-pie
    hook frob && reaches frob
}

test_calls_within_a_library() {
    local compiler flag
    for compiler in gcc musl-gcc; do
        hook frob && frob_library && calling outer && reaches frob
        for flag in -Wl,-Bsymbolic -Wl,-Bsymbolic-functions -fvisibility=protected VERSIONS='{ global: outer; local: *; };'; do
            frob_library "$flag" && misses frob 'direct frob' 'in outer'
        done
    done
}

# The flag is set afterwards, since a link editor that sees it leaves no slot.
test_a_symbolic_library_fills_its_slot_itself() {
    hook frob && frob_library -Wl,-z,now && calling outer
    overwrite libfrob.so $(($(dynamic_offset libfrob.so FLAGS) + 8)) 8 10
    misses frob 'shadowed frob' -Bsymbolic
}

test_the_first_of_two_hooks_wins() {
    frob_library && calling frob && hook frob
    library later.so 'int frob(void) { return 0; }'
    preload=./hook.so:./later.so reaches frob
    expect 0 eltool calls --preload=./hook.so:./later.so app frob
    says out 'hook.so is preloaded earlier'
}

test_a_preload_can_answer_dlsym_itself() {
    library libfrob.so 'int frob(void) { return 0; }'
    library hook.so 'int frob(void) { return 7; } void *dlsym(void *handle, const char *name) { return frob; }'
    asking 'dlsym(dlopen("libfrob.so", RTLD_NOW), "frob")' && reaches frob
}

test_a_hidden_copy_counts_but_a_static_namesake_does_not() {
    hook frob && frob_library
    library libother.so 'static int frob(void) { return 0; } int other(void) { return frob(); }'
    calling frob libother.so && reaches frob
    library libother.so '__attribute__((visibility("hidden"))) int frob(void) { return 0; }
        int other(void) { return frob(); }'
    calling other libother.so
    expect 0 env LD_PRELOAD=./hook.so ./app
    assertContains "$(wanted_status=1 counted kind,object app frob)" "direct $PWD/libother.so"
}

test_the_c_librarys_own_calls_do_not_count() {
    local compiler
    for compiler in gcc musl-gcc; do
        hook getenv
        program app 'char *getenv(const char *); int main(void) { return !getenv("X"); }' && reaches getenv
        assertContains "$(rows kind,counts calls --preload=./hook.so app getenv)" 'direct no'
    done
}

test_what_a_hook_needs_does_not_count() {
    library libhelper.so "$(using open64)"
    hook open libhelper.so RUNPATH='$ORIGIN'
    program app 'int open(const char *, int); int main(void) { return open("/", 0); }' && reaches open
}

test_a_preload_that_the_loader_ignores() {
    hook frob && library lib/libfrob.so 'int frob(void) { return 0; }'
    program app 'int frob(void); int main(void) { return frob(); }' lib/libfrob.so RUNPATH='$ORIGIN/lib'
    preload=hook.so misses frob 'not-preloaded frob' 'give its path'
    preload='./absent.so ./hook.so' reaches frob
    narrow_library narrow.so
    preload=./narrow.so misses frob 'not-preloaded frob' 32-bit
    program app 'int getpid(void); int main(void) { return !getpid(); }' -static
    hook getpid && misses getpid 'not-preloaded getpid' 'statically linked'
}

# ld.so(8): in secure-execution mode, preload names with a slash are ignored.
test_secure_mode() {
    frob_library && calling frob RUNPATH="$PWD" && hook frob
    chmod u+s app
    expect 1 eltool calls --preload=./hook.so app frob
    says out 'is setuid and runs in secure-execution mode'
}

test_dlsym_sees_the_hook_unless_it_has_a_librarys_handle() {
    local compiler
    for compiler in 'gcc -O0' 'gcc -O2 -fno-pie -no-pie' 'clang -O2 -fno-plt' 'musl-gcc -Os'; do
        library libfrob.so 'int frob(void) { return 0; }' && hook frob
        asking 'dlsym(RTLD_DEFAULT, "frob")' libfrob.so && reaches frob
        asking 'dlsym(RTLD_NEXT, "frob")' libfrob.so && reaches frob
        asking 'dlsym(dlopen(0, RTLD_NOW), "frob")' libfrob.so && reaches frob
        asking 'dlsym(dlopen("libfrob.so", RTLD_NOW), "frob")' && misses frob 'dlsym frob' 'handle of libfrob.so'
        asking 'dlsym(dlopen("libfrob.so", RTLD_NOW), count ? "frob" : words[0])' && misses frob 'dlsym frob'
        asking 'dlsym(dlopen("./libfrob.so", RTLD_NOW), "frob")' && misses frob 'dlsym frob' 'would not find a shim'
    done
}

test_rtld_next_in_a_library_is_past_the_hook() {
    library libreal.so 'int frob(void) { return 0; }'
    library libfrob.so 'void *dlsym(void *, const char *);
        int outer(void) { return ((int (*)(void))dlsym((void *)-1, "frob"))(); }' libreal.so RUNPATH='$ORIGIN'
    hook frob && calling outer && misses frob 'dlsym frob' RTLD_NEXT
}

test_a_string_alone_is_no_lookup() {
    hook open
    program app 'void *dlsym(void *, const char *); int open(const char *, int); const char *state = "open";
        int main(int count, char **words) { return count > 1 ? !dlsym(words[2], words[1]) : open("/", 0); }'
    reaches open
}

# The status is 1 either way, for the loader is not at its path.
test_dlsym_on_aarch64() {
    local compiler='aarch64-linux-gnu-gcc -O2' options=(--library-path=/usr/aarch64-linux-gnu/lib)
    requires 'gcc for AArch64' command -v aarch64-linux-gnu-gcc || return 0
    run() { qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_PRELOAD=./hook.so ./app; }
    library libfrob.so 'int frob(void) { return 0; }' && hook frob
    asking 'dlsym(RTLD_DEFAULT, "frob")' libfrob.so
    expect 7 run
    assertEquals hooked "$(wanted_status=1 counted kind "${options[@]}" app frob)"
    asking 'dlsym(dlopen("libfrob.so", RTLD_NOW), "frob")'
    expect 0 run
    assertEquals dlsym "$(wanted_status=1 counted kind "${options[@]}" app frob)"
}

test_a_plugin_in_its_host_and_a_root() {
    hook open
    library plugin.so "$(using open64)"
    program app "$(using open)"
    same hooked counted kind app open
    assertEquals $'other-name open64\nhooked open' "$(wanted_status=1 counted kind,symbol --host=app plugin.so open)"
    make_root root && cp app hook.so root/
    preload=/hook.so same hooked counted kind --root=root root/app open
}

test_a_function_that_nothing_calls() {
    hook frob && program app ''
    expect 1 eltool calls --preload=./hook.so app frob
    says err 'no call of frob was found'
}

# follow_advice STATUS ARGUMENT...: calls ends with STATUS, and its commands with the program's 3.
follow_advice() {
    expect "$1" eltool calls "${@:2}"
    grep -E '^      (eltool|sh|LD_LIBRARY_PATH)[ =]' out >advice
    same 2 wc -l <advice
    expect 3 sh -e advice
}

test_the_advice_runs_as_printed() {
    local folder
    hook frob
    asking 'dlsym(dlopen("libfrob.so", RTLD_NOW), "frob")'
    for folder in 'a b' $'it\'s $(touch x)\e' .; do
        library "$folder/libfrob.so" 'int frob(void) { return 3; }' SONAME=libfrob.so.1
        follow_advice 1 --library-path="$PWD/$folder" --preload=./hook.so app frob
        same frob cat err
        follow_advice 0 --library-path="$PWD/$folder" app frob
        same frob cat err
    done
    assertFalse 'a command was run' 'test -e x'
}

test_cugetprocaddress_and_its_variants() {
    library real/libcuda.so.1 @driver.c -Wl,-Bsymbolic
    program app @driver_user.c RUNPATH='$ORIGIN/real'
    hook cuAlloc
    expect 3 env LD_PRELOAD=./hook.so ./app
    assertEquals $'proc-address cuAlloc\nproc-address cuAlloc_v2' "$(wanted_status=1 counted kind,symbol app cuAlloc)"
    follow_advice 1 --preload=./hook.so app cuAlloc
    same 'cuAlloc|cuAlloc_v2' sort <(grep -x 'cuAlloc\w*' err)
    program app 'int cuLaunch_ptsz(void); int main(void) { return cuLaunch_ptsz() - 4; }' real/libcuda.so.1 RUNPATH='$ORIGIN/real'
    hook cuLaunch && misses cuLaunch 'other-name cuLaunch_ptsz'
}

# The loader's own account of each binding, less the C library's.
test_real_programs_bind_as_the_loader_says() {
    local file name
    for name in malloc getenv open stat; do
        library hook.so "void *dlsym(void *, const char *); long $name(long a, long b, long c) {
            return ((long (*)(long, long, long))dlsym((void *)-1, \"$name\"))(a, b, c); }" -w -fno-builtin
        for file in /bin/ls /usr/bin/objdump; do
            LD_BIND_NOW=1 LD_DEBUG=bindings LD_PRELOAD=./hook.so $file --version 2>&1 |
                awk '$3 == "file" && $7 == "./hook.so" && $4 != $7 { print $4 }' | xargs -rn 1 basename | sort -u >real
            command eltool calls --preload=./hook.so --format=tsv --columns=kind,object,counts $file $name >routes
            assertTrue "status of $name in $file" "[ $? = $(grep -cm1 '^other-name.*yes$' routes) ]"
            same "$(cat real)" sort -u <(awk '$1 == "hooked" { print $2 }' routes | xargs -rn 1 basename)
        done
    done
}

test_dlvsym_asks_for_a_version() {
    local version
    version=$(readelf -W --dyn-syms "$(gcc -print-file-name=libc.so.6)" | sed -n 's/.* getpid@@//p')
    hook getpid
    program app "#include <dlfcn.h>
        int main(void) { return !((int (*)(void))dlvsym(RTLD_DEFAULT, \"getpid\", \"$version\"))(); }" -D_GNU_SOURCE -O2
    misses getpid 'other-version getpid' 'not dlvsym'
}

test_dlsym_through_the_plt_entry_of_a_fixed_program() {
    hook getpid
    program app '#include <dlfcn.h>
        #include <unistd.h>
        int main(void) { int (*f)(void) = dlsym(RTLD_DEFAULT, "getpid"); return f == getpid ? !f() : 1; }' \
        -D_GNU_SOURCE -O2 -fno-pie -no-pie
    reaches getpid
}

test_the_c_library_is_no_hook_among_the_preloads() {
    hook getpid && program app 'int getpid(void); int main(void) { return !getpid(); }'
    preload='libc.so.6 ./hook.so' misses getpid 'shadowed getpid' 'preload the hook first'
}

test_a_function_that_may_do_the_same_work_is_mentioned() {
    hook mkdir
    program app 'int mkdir(const char *, int), mkdirat(int, const char *, int);
        int main(int count, char **words) { return count > 1 ? mkdir(words[1], 0) : !mkdirat(-1, "x", 0); }'
    expect 0 env LD_PRELOAD=./hook.so ./app
    expect 0 eltool calls --preload=./hook.so app mkdir
    says out 'hook mkdirat too'
    says out 'but a variant may do the work'
}

. shunit2
