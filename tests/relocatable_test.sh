#!/bin/bash
# Folders that run from anywhere. Each is moved and run with its source gone.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"
# shellcheck source=tests/bundles.sh
. "$TOP/tests/bundles.sh"

with_patchelf() {
    requires patchelf command -v patchelf
}

# relocates ARGUMENT...: the bundle ends up as far/away, and the folder src as gone.
relocates() {
    bundles --relocatable "$@" -o dist
    mkdir far && mv dist far/away && mv src gone
}

# A program in src/bin that prints 3, with two libraries in src/lib. These are more words for it.
product() {
    library src/lib/libleaf.so "$(giving leaf 1)"
    library src/lib/libmid.so "$(giving mid 2 leaf)" +libleaf.so
    program src/bin/app "$(printing mid)" src/lib/libmid.so "$@"
}

# is_unedited PATH...: each is the same in the bundle as in the source.
is_unedited() {
    local path
    for path; do same '' cmp "gone/$path" "far/away/$path"; done
}

# false_patchelf SCRIPT: for the PATH. $file is the file, and $real the true patchelf.
false_patchelf() {
    mkdir -p false
    printf '#!/bin/bash\nreal=%s file=${!#}\n%s\n' "$(command -v patchelf)" "$1" >false/patchelf
    chmod +x false/patchelf
}

test_libraries_from_the_library_path() {
    with_patchelf || return 0
    product
    cp -a src before
    relocates --library-path=src/lib src/bin/app
    says out GLIBC_2.
    same 3 far/away/bin/app
    same 'bin/app|lib/libleaf.so|lib/libmid.so' sort <(find far/away ! -type d -printf '%P\n')
    is_unedited lib/libleaf.so
    same '' diff -r before gone
}

test_what_needs_no_edit_needs_no_patchelf() {
    product RPATH='$ORIGIN/../lib'
    program src/bin/direct "$(printing leaf)" -Wl,--unresolved-symbols=ignore-all '+$ORIGIN/../lib/libleaf.so'
    mkdir empty
    expect 0 env PATH="$PWD/empty" "$BUILD/eltool" bundle --relocatable src/bin/{app,direct} -o dist
    same '' diff -r src dist
    program src/bin/app "$(printing mid)" src/lib/libmid.so RPATH="$PWD/src/lib"
    leaves_nothing 2 'install patchelf' env PATH="$PWD/empty" "$BUILD/eltool" bundle --relocatable src/bin/app
}

test_an_rpath_is_still_inherited() {
    with_patchelf || return 0
    product RPATH="$PWD/src/lib"
    relocates src/bin/app
    same 3 far/away/bin/app
    is_unedited lib/lib{mid,leaf}.so
    exits 0 readelf -d far/away/bin/app >tags
    says tags 'Library rpath: [$ORIGIN/../lib]'
}

test_a_program_that_is_not_pie() {
    with_patchelf || return 0
    product
    program src/bin/app "$(defining a_function_with_a_long_name_{1..200} && printing mid)" \
        src/lib/libmid.so -no-pie -rdynamic
    relocates --library-path=src/lib src/bin/app
    same 3 far/away/bin/app
    expect 0 eltool check --disable=all --enable=malformed far/away/bin/app
}

test_libraries_that_are_needed_by_path() {
    with_patchelf || return 0
    library src/a/libleaf.so "$(giving leaf 1)" SONAME= 'VERSIONS=V1 { global: leaf; };'
    library src/b/libmid.so "$(giving mid 2 leaf)" SONAME= "$PWD/src/a/libleaf.so"
    program src/app "$(printing mid leaf)" src/b/libmid.so "$PWD/src/a/libleaf.so"
    relocates src/app
    same 4 far/away/bin/app
}

test_no_search_path_climbs_out() {
    with_patchelf || return 0
    library src/libfoo.so "$(giving foo 1)"
    program src/bin/app "$(printing foo)" src/libfoo.so RUNPATH='$ORIGIN/../../src'
    relocates src/bin/app
    library far/src/libfoo.so "$(giving foo 2)"
    same 1 far/away/bin/app
}

test_namesakes_are_kept_apart() {
    with_patchelf || return 0
    library src/common/libbar.so "$(giving bar 10)"
    local n
    for n in 1 2 3; do
        library src/$n/libfoo.so.1 "$(giving foo $n)"
        program src/app$n "$(printing foo bar)" src/common/libbar.so src/$n/libfoo.so.1 \
            RUNPATH="$PWD/src/$n:$PWD/src/common"
    done
    relocates src/app{1,2,3}
    for n in 1 2 3; do same 1$n far/away/bin/app$n; done
}

test_programs_of_one_name_are_refused() {
    program a/app ''
    program b/app ''
    program c/tool ''
    leaves_nothing 1 "both $PWD/a/app and $PWD/b/app" eltool bundle --relocatable a/app b/app
    ln -s ../a/app c/other && ln -s ../c/tool b/other
    leaves_nothing 1 bin/other eltool bundle --relocatable a/app c/tool c/other b/other
}

test_a_library_under_two_names_is_loaded_once() {
    with_patchelf || return 0
    library src/liba.so 'static int n; int count(void) { return ++n; }' SONAME=
    ln -s liba.so src/libb.so && ln src/lib{a,c}.so
    program src/app @inodes.c +lib{a,b}.so RUNPATH="$PWD/src"
    program src/hard @inodes.c +lib{a,c}.so RUNPATH="$PWD/src"
    local count
    count=$(src/app | wc -l)
    relocates src/app src/hard
    assertEquals "$count" "$(exits 0 far/away/bin/app | wc -l)"
    assertEquals "$count" "$(exits 0 far/away/bin/hard | wc -l)"
}

test_what_a_library_opens_at_run_time() {
    with_patchelf || return 0
    empty_libraries src/parts/libpart.so.1 src/fixed/libfixed.so
    library src/lib/libmid.so "$(calling_dlopen load libpart.so.1)" RUNPATH="$PWD/src/parts"
    program src/bin/app "$(calling_dlopen spare "$PWD/src/fixed/libfixed.so" && printing load)" \
        src/lib/libmid.so RUNPATH="$PWD/src/lib"
    relocates src/bin/app
    says err libfixed.so
    same 0 far/away/bin/app
}

test_each_library_that_is_opened_finds_what_they_share() {
    with_patchelf || return 0
    library src/lib/libleaf.so "$(giving leaf 1)"
    library src/lib/liba.so "$(using leaf)" +libleaf.so && library src/lib/libb.so "$(using leaf)" +libleaf.so
    program src/bin/app "$(calling_dlopen a liba.so && calling_dlopen b libb.so)
        int main(int count, char **words) { return count > 1 ? a() : b(); }" RUNPATH='$ORIGIN/../lib'
    relocates --library-path="$PWD/src/lib" src/bin/app
    expect 0 far/away/bin/app a
    expect 0 far/away/bin/app
}

test_a_program_with_a_folder_of_its_own_in_lib() {
    with_patchelf || return 0
    product RUNPATH='$ORIGIN/../lib/app'
    relocates --library-path="$PWD/src/lib" src/bin/app
    same 3 far/away/bin/app
    same app ls far/away/lib
    is_unedited bin/app
}

test_musl_searches_the_programs_path_for_dlopen() {
    requires musl-gcc command -v musl-gcc && with_patchelf || return 0
    local compiler=musl-gcc
    empty_libraries src/parts/libpart.so.1
    library src/own/libmid.so "$(calling_dlopen load libpart.so.1)"
    program src/bin/app "$(printing load)" src/own/libmid.so RUNPATH='$ORIGIN/../own'
    relocates --library-path="$PWD/src/parts" src/bin/app --add=src/own
    same 0 far/away/bin/app
}

test_added_plugins_keep_their_place() {
    with_patchelf || return 0
    empty_libraries src/deps/libdep.so
    opening_program src/bin/app "$(defining api)" RUNPATH="$PWD/src/plugins"
    library src/plugins/plugin.so "$(using api)" +libdep.so RUNPATH="$PWD/src/deps"
    relocates src/bin/app --add=src/plugins
    same '' far/away/bin/app "$PWD/far/away/plugins/plugin.so"
    same '' far/away/bin/app plugin.so
}

test_a_whole_prefix_with_its_links() {
    library src/lib64/libfoo.so.1.2 "$(giving foo 1)" SONAME=libfoo.so.1
    ln -s libfoo.so.1.2 src/lib64/libfoo.so.1 && ln -s lib64 src/lib
    program src/bin/app-1 "$(printing foo)" src/lib64/libfoo.so.1 RUNPATH='$ORIGIN/../lib'
    program src/libexec/deep/helper "$(printing foo)" src/lib64/libfoo.so.1 RUNPATH='$ORIGIN/../../lib'
    ln -s app-1 src/bin/app
    relocates src/bin/app src/libexec/deep/helper --add=src
    same 1 far/away/bin/app
    same 1 far/away/bin/helper
    is_unedited bin/app-1 libexec/deep/helper lib64/libfoo.so.1.2
}

test_a_system_library_joins_a_prefix_whose_lib_is_a_link() {
    with_patchelf || return 0
    library outside/libfoo.so "$(giving foo 1)"
    program src/bin/app "$(printing foo)" outside/libfoo.so
    mkdir src/lib64 && ln -s lib64 src/lib
    relocates --library-path=outside src/bin/app --add=src
    same 1 far/away/bin/app
}

test_links_among_what_is_added() {
    program src/bin/app ''
    mkdir -p src/share src/other outside/folder
    echo 1 >src/share/own && echo 2 >outside/folder/file && echo 3 >outside/real.3
    ln -s "$PWD/src/share/own" src/share/absolute
    ln -s ../../outside/folder src/share/first && ln -s ../../outside/folder/file src/share/second
    ln -s ../../outside/real.3 src/other/named && ln -s nowhere src/share/dangling
    relocates src/bin/app --add=src/share --add=src/other/named --add=src/share/first/
    rm -r outside
    same '1|2|2|3' cat far/away/share/{absolute,first/file,second} far/away/other/named
    same nowhere readlink far/away/share/dangling
}

test_a_script_leaves_its_interpreter_to_the_target() {
    mkdir src && printf '#!/bin/sh\necho hello\n' >src/script && chmod +x src/script
    relocates src/script
    says out /bin/sh
    same far/away/bin/script find far ! -type d
    same hello far/away/bin/script
}

test_a_provided_library_is_the_targets() {
    with_patchelf || return 0
    library src/lib/libdriver.so.1 "$(giving driver 0)"
    library src/stubs/libdirect.so "$(giving direct 0)" SONAME=
    library target/libdriver.so.1 "$(giving driver 5)"
    library target/libdirect.so "$(giving direct 10)"
    program src/bin/app "$(printing driver direct)" src/lib/libdriver.so.1 "$PWD/src/stubs/libdirect.so" \
        RPATH='$ORIGIN/../lib'
    relocates --provided=libdriver.so.1 --provided=libdirect.so src/bin/app --add=src/lib
    same 15 env LD_LIBRARY_PATH=target far/away/bin/app
}

test_an_added_copy_of_the_c_library_is_named() {
    program src/bin/app '' RUNPATH='$ORIGIN/../lib'
    install -D "$(gcc -print-file-name=libc.so.6)" src/lib/libc.so.6
    relocates src/bin/app --add=src/lib
    says err 'libc.so.6: warning'
}

test_what_a_provided_library_loads_first_is_still_bundled() {
    with_patchelf || return 0
    product
    library src/lib/libdriver.so '' +libmid.so
    library src/lib/libmine.so "$(giving mine 4 mid)" +libmid.so
    program src/bin/app "$(printing mine)" +libdriver.so src/lib/libmine.so
    relocates --library-path=src/lib --provided=libdriver.so src/bin/app
    empty_libraries target/libdriver.so
    same 7 env LD_LIBRARY_PATH=target far/away/bin/app
}

test_a_profile() {
    on_x86_64 || return 0
    program src/new '#include <unistd.h>
        int main(void) { return gettid() < 0; }' -D_GNU_SOURCE +libz.so.1
    leaves_nothing 1 GLIBC_2.3 eltool bundle --relocatable --profile=manylinux_2_28 src/new
    leaves_nothing 1 musl eltool bundle --relocatable --profile=musllinux_1_2 src/new
    leaves_nothing 2 nonsense eltool bundle --relocatable --profile=nonsense src/new
    leaves_nothing 2 --relocatable eltool bundle --profile=manylinux_2_28 src/new
    relocates --profile=manylinux_2_39 src/new
    same far/away/bin/new find far ! -type d
}

test_patchelf_makes_one_edit_in_each_run() {
    with_patchelf || return 0
    library src/libfoo.so "$(giving foo 1)" SONAME=
    program src/app "$(printing foo)" "$PWD/src/libfoo.so"
    false_patchelf "echo \"\$*\" >>$PWD/runs; exec \$real \"\$@\""
    PATH=$PWD/false:$PATH relocates src/app
    same '--replace-needed|--set-rpath' grep -oE -e '--[a-z]+-[a-z]+' runs
    same 2 wc -l <runs
}

test_a_bad_edit_is_found() {
    with_patchelf || return 0
    product RPATH="$PWD/src/lib"
    # is_refused STATUS TEXT SCRIPT
    is_refused() {
        false_patchelf ". $FIXTURES/build.sh; $3"
        PATH=$PWD/false:$PATH leaves_nothing "$1" "$2" eltool bundle --relocatable src/bin/app
        says err src/bin/app
    }
    is_refused 2 'no room' 'echo no room >&2; exit 1'
    is_refused 1 libmid.so true
    is_refused 1 malformed '$real "$@"; truncate -s 1000 $file'
    is_refused 1 .text '$real "$@"; overwrite $file $(section_offset $file .text) 4 0'
    is_refused 1 relocations '$real "$@"; overwrite $file $(section_offset $file .rela.dyn)+16 1 1'
    is_refused 1 constructors '$real "$@"; overwrite $file $(dynamic_offset $file INIT_ARRAYSZ)+8 8 0'
}

test_patchelf_is_not_blamed_for_a_malformed_original() {
    with_patchelf || return 0
    program app '' RPATH=/nowhere
    overwrite app $(($(segment_offset app LOAD 2) + 48)) 8 0x1001
    leaves_nothing 1 malformed eltool bundle --relocatable app
    does_not_say err patchelf
}

test_a_signal_leaves_nothing() {
    product RPATH="$PWD/src/lib"
    local signal
    ulimit -S -c 0
    for signal in HUP INT TERM XCPU ALRM VTALRM PROF USR1 USR2 PIPE ABRT IO PWR RTMIN RTMAX; do
        false_patchelf "kill -$signal \$PPID"
        PATH=$PWD/false:$PATH leaves_nothing $((128 + $(kill -l $signal))) '' \
            env --default-signal eltool bundle --relocatable src/bin/app
    done
}

test_a_signal_that_ends_nothing_does_not_stop_the_work() {
    with_patchelf || return 0
    product RPATH="$PWD/src/lib"
    false_patchelf 'for name in ALRM PROF USR1 WINCH; do kill -$name $PPID; done; exec $real "$@"'
    PATH=$PWD/false:$PATH host '#include <signal.h>
        static volatile sig_atomic_t ticks;
        static void tick(int number) { ticks += number > 0; }
        int main(void) {
            struct eltool_error error;
            struct sigaction action = {.sa_handler = tick};
            struct eltool_bundle_options options = {.size = sizeof options, .relocatable = true,
                .programs = (const char *[]){"src/bin/app", NULL}, .output = "dist"};
            sigaction(SIGALRM, &action, NULL);
            sigaction(SIGPROF, &action, NULL);
            sigaction(SIGUSR1, &action, NULL);
            struct eltool_target *target = eltool_target_open(NULL, &error);
            struct eltool_bundle *bundle = eltool_bundle_make(target, &options, &error);
            int status = !bundle || !ticks;
            eltool_bundle_close(bundle);
            eltool_target_close(target);
            return status; }'
    mv src gone
    same 3 dist/bin/app
}

. shunit2
