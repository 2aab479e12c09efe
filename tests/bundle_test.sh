#!/bin/bash
# Roots that eltool bundle makes. The real loader, inside a chroot, judges each.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"
# shellcheck source=tests/bundles.sh
. "$TOP/tests/bundles.sh"

# runs_in ROOT OUTPUT PROGRAM [ARGUMENT...]: a link stands in for the /proc that gives $ORIGIN.
runs_in() {
    mkdir -p "$1/proc/self" && ln -sfn "$(as_root realpath -m "$3")" "$1/proc/self/exe"
    same "$2" as_root chroot "$1" "${@:3}"
}

# A program in bin/ that prints 3, with two libraries in lib/. These are more words for it.
product() {
    library lib/libleaf.so "$(giving leaf 1)"
    library lib/libmid.so "$(giving mid 2 leaf)" +libleaf.so
    program bin/app "$(printing mid)" -Llib -lmid "$@"
}

test_a_program_comes_with_every_link_on_the_way() {
    with_chroot || return 0
    product RPATH='$ORIGIN/../empty/../links'
    mkdir empty && ln -s lib links && ln -s bin/app start
    mv lib/libleaf.so{,.1.2} && ln -s libleaf.so.1.2 lib/libleaf.so
    empty_libraries lib/libunused.so
    bundles start -o root
    says out 'needed by libmid.so'
    says out /proc
    runs_in root 3 "$PWD/start"
    has_no root libunused.so
    has_no root ld.so.cache
    same '' cmp bin/app "root$PWD/bin/app"
}

test_the_rows_are_the_files_and_a_dry_run_writes_none() {
    product RPATH="$PWD/lib"
    rows path bundle --dry-run bin/app -o root >listed
    assertFalse '[ -e root ]'
    bundles bin/app -o root
    same "$(find root ! -type d -printf '/%P\n' | sort)" cat listed
}

test_static_programs_need_nothing() {
    with_chroot || return 0
    program app "$(printing)" -static
    program pie "$(printing)" -static-pie
    bundles app pie -o root
    same "root$PWD/app|root$PWD/pie" sort <(find root ! -type d)
    runs_in root 0 "$PWD/pie"
}

test_the_library_path_is_not_needed_again() {
    with_chroot || return 0
    product
    leaves_nothing 1 libmid.so eltool bundle bin/app
    bundles --library-path=lib bin/app -o root
    runs_in root 3 "$PWD/bin/app"
    LD_LIBRARY_PATH=$PWD/lib bundles bin/app -o second
    runs_in second 3 "$PWD/bin/app"
}

test_what_only_the_cache_finds() {
    with_chroot || return 0
    make_root source
    empty_libraries source/opt/lib/lib{x.so.{1,9,10},x{9,10}.so,unused.so}
    echo /opt/lib >source/etc/ld.so.conf && as_root ldconfig -X -r source
    program source/app "$(printing)" +libx.so.{1,9,10} +libx{9,10}.so
    bundles --root=source source/app -o root
    runs_in root 0 /app
    exits 0 ldconfig -p -C root/etc/ld.so.cache >cached
    does_not_say cached libunused
}

test_paths_from_the_working_directory() {
    with_chroot || return 0
    product RPATH=lib
    bundles bin/app -o root
    runs_in root 3 "$PWD/bin/app"
    program direct '' +lib/libleaf.so
    leaves_nothing 1 'working directory' eltool bundle direct
    program opener "$(calling_dlopen load ./lib/libleaf.so)"
    bundles opener -o second
    runs_in second '' "$PWD/opener"
}

test_namesakes_stay_at_their_paths() {
    with_chroot || return 0
    local n
    for n in 1 2; do
        library $n/libfoo.so.1 "$(giving foo $n)"
        program app$n "$(printing foo)" $n/libfoo.so.1 RUNPATH="$PWD/$n"
    done
    bundles app1 app2 -o root
    runs_in root 1 "$PWD/app1"
    runs_in root 2 "$PWD/app2"
}

test_a_namesake_that_would_win_is_refused() {
    library 1/libfoo.so.1 "$(giving foo 1)"
    library 2/libfoo.so.1 "$(giving foo 2)"
    program app1 "$(printing foo)" 1/libfoo.so.1 RUNPATH="$PWD/1"
    program app2 "$(printing foo)" 2/libfoo.so.1 RPATH="$PWD/1"
    leaves_nothing 1 "$PWD/1/libfoo.so.1 in place of $PWD/2/libfoo.so.1" \
        eltool bundle --library-path="$PWD/2" app1 app2
}

test_hard_links_stay_one_file() {
    with_chroot || return 0
    library liba.so 'static int n; int count(void) { return ++n; }' SONAME=
    ln liba.so libb.so
    program app @inodes.c +liba.so +libb.so RUNPATH="$PWD"
    bundles app -o root
    bundles app -o root.tar
    mkdir unpacked && tar -C unpacked -xf root.tar
    assertTrue "[ root$PWD/liba.so -ef root$PWD/libb.so ]"
    assertTrue "[ unpacked$PWD/liba.so -ef unpacked$PWD/libb.so ]"
    assertEquals "$(./app | wc -l)" "$(exits 0 as_root chroot root "$PWD/app" | wc -l)"
}

test_a_script_brings_its_interpreter() {
    with_chroot || return 0
    printf '#!/usr/bin/env sh\necho by env\n' >by-env
    printf '#!/usr/bin/env -S sh -e\necho with-words\n' >with-words
    printf '#!%s/by-env\n' "$PWD" >nested
    chmod +x by-env with-words nested
    bundles nested with-words -o root
    runs_in root 'by env' "$PWD/nested"
    runs_in root with-words "$PWD/with-words"
}

test_scripts_that_would_not_start() {
    script() { printf '#!%b\n' "$1" >script && chmod +x script; }
    script /nowhere/sh && leaves_nothing 1 /nowhere/sh eltool bundle script
    script '/usr/bin/env no-such-command' && leaves_nothing 1 no-such-command eltool bundle script
    script '/bin/sh\r' && leaves_nothing 1 'carriage return' eltool bundle script
    script "$PWD/script" && leaves_nothing 1 circle eltool bundle script
    script bin/sh && leaves_nothing 1 'working directory' eltool bundle script
    script /bin/sh && chmod -x script && leaves_nothing 1 'chmod +x' eltool bundle script
}

test_what_is_opened_at_run_time() {
    with_chroot || return 0
    empty_libraries lib/libleaf.so
    library lib/libpart.so.1 '' +libleaf.so RUNPATH='$ORIGIN'
    library lib/libbroken.so.1 '' +libabsent.so
    program app "$(calling_dlopen load libpart.so.1 && calling_dlopen spare libbroken.so.1 && printing load)" \
        RUNPATH="$PWD/lib"
    bundles app -o root
    runs_in root 0 "$PWD/app"
    has_no root libbroken.so.1
    bundles app --exclude='libpart*' -o less
    runs_in less 1 "$PWD/app"
    has_no less libleaf.so
}

test_a_run_time_library_that_would_not_load_gets_a_warning() {
    program app "$(calling_dlopen load libopt.so.2 && printing load)" RUNPATH="$PWD/lib"
    is_quiet() { bundles --dry-run app "$@" && same '' cat err; }
    is_dropped() {
        same 1 ./app
        bundles --dry-run app
        says err 'lib/libopt.so.2: warning: may be opened at run time'
        says err "$1"
        is_quiet --exclude='libopt*'
        is_quiet --provided=libopt.so.2
    }
    is_quiet
    library lib/libopt.so.2 '' +libgone.so.1 && is_dropped libgone.so.1
    is_quiet --provided=libgone.so.1
    seq 100 >lib/libopt.so.2 && is_dropped ELF
    foreign_library lib/libopt.so.2 && is_dropped 'left out: '
}

test_what_the_c_library_opens() {
    with_chroot || return 0
    program app '#include <iconv.h>
        #include <pthread.h>
        #include <pwd.h>
        int main(int count, char **words) {
            if (count > 1) return !getpwnam(words[1]);
            if (iconv_open("EUC-JP", "UTF-8") == (iconv_t)-1) return 1;
            pthread_exit(0); }' -pthread
    requires 'the modules of iconv' ./app || return 0
    bundles app -o root
    says out /etc/passwd
    runs_in root '' "$PWD/app"
    has_no root passwd
    [ ! -e /etc/nsswitch.conf ] || same '' cmp {,root}/etc/nsswitch.conf
}

test_added_plugins_bring_their_libraries() {
    with_chroot || return 0
    empty_libraries deps/libdep.so
    opening_program app "$(defining api)"
    library plugins/good.so "$(using api)" +libdep.so RUNPATH="$PWD/deps"
    library plugins/bad.so '' +libabsent.so
    head -c 200 plugins/good.so >plugins/cut.so
    foreign_library plugins/foreign.so
    bundles app --add=plugins -o root
    says err libabsent.so
    runs_in root '' "$PWD/app" "$PWD/plugins/good.so"
    same '' diff -r plugins "root$PWD/plugins"
    leaves_nothing 1 libabsent.so eltool bundle app --add=plugins/bad.so
    leaves_nothing 2 nothing eltool bundle app --add=nothing
}

test_text_counts_a_folder_of_links_in_one_line() {
    local n
    mkdir links files
    for n in {10..39}; do
        touch "files/$n" && ln -s "../files/$n" "links/a$n" && ln -s "a$n" "links/b$n"
    done
    expect 0 eltool bundle --dry-run /bin/true --add=links
    same 1 grep -c '^  (60 files) *added$' out
    same 1 grep -c "^  (30 files) *added through $PWD/links$" out
}

test_a_plugin_belongs_to_the_program_that_has_its_symbols() {
    with_chroot || return 0
    empty_libraries {first,second}/libdep.so
    program other '' +libdep.so RUNPATH="$PWD/first"
    opening_program app "$(defining api)"
    library plugin.so "$(using api)" +libdep.so RUNPATH="$PWD/second"
    bundles other app --add=plugin.so -o root
    runs_in root '' "$PWD/app" "$PWD/plugin.so"
}

test_links_in_an_added_folder() {
    mkdir -p data/sub outside/folder
    echo 1 >outside/file && echo 2 >outside/folder/file && echo 3 >outside/unrelated
    ln -s ../outside/file "$PWD/outside/folder" data/
    ln -s nowhere data/dangling && ln -s loop data/loop && ln -s .. data/sub/up
    ln -s / data/top && ln -s /dev/null data/null
    mkfifo data/pipe && chmod 1777 data/sub
    bundles /bin/cat --add=data -o root
    same 'nowhere|loop|..|/|/dev/null' readlink "root$PWD"/data/{dangling,loop,sub/up,top,null}
    same 1777 stat -c %a "root$PWD/data/sub"
    has_no root unrelated
    assertFalse "[ -e root/dev -o -e root$PWD/data/pipe ]"
    with_chroot || return 0
    runs_in root '1|2' /bin/cat "$PWD"/data/{file,folder/file}
}

test_no_link_brings_a_secret() {
    make_root source
    program source/app ''
    mkdir -p source/data source/home/{.ssh,closed} && chmod 700 source/home/closed
    echo SECRET | tee source/etc/{passwd,shadow} source/home/{.ssh/id,closed/file,own} >/dev/null
    chmod 600 source/home/own && echo open >source/home/open
    ln -s /etc/passwd /etc/shadow source/data/
    ln -s /home source/data/a-home
    ln -s /home/.ssh/id /home/closed/file /home/own source/data/
    bundles --root=source source/app --add=source/data -o root
    says err etc/shadow
    same open cat root/home/open
    expect 1 grep -rlx SECRET root
    bundles --root=source source/app --add=source/data --add=source/etc/passwd -o asked
    same SECRET cat asked/etc/passwd
}

# open_to_all FOLDER: the files there that others can reach and read.
open_to_all() {
    find "$1" -type d ! -perm -o+x -prune -o -type f -perm -o+r -print
}

# in_every_form CHECK ARGUMENT...: bundles in both layouts, as a folder and as a tar, into result/.
in_every_form() {
    local layout
    for layout in '' --relocatable; do
        rm -rf result result.tar
        bundles $layout "${@:2}" -o result && $1
        rm -rf result && mkdir result
        bundles $layout "${@:2}" -o result.tar && tar -C result -xpf result.tar && $1
    done
}

# shows_only_what_is_open: each file says SECRET or OPEN, and $open of the latter are expected.
shows_only_what_is_open() {
    open_to_all result | xargs cat >readable
    expect 1 grep -ax SECRET readable
    assertEquals "${open-}" "$(grep -acx OPEN readable)"
}

test_no_link_leads_into_a_closed_folder() {
    mkdir -p home/{build/share,data,private/sub} other/sub && chmod 700 home home/private other
    program home/build/app '' -static -nostdlib -e main
    printf '\nSECRET\n' | tee home/private/{a,sub/b} other/{c,sub/d} >/dev/null
    printf '\nOPEN\n' | tee home/data/e home/f >/dev/null
    ln -s "$PWD"/{home/{private/{a,sub},data,f},other/c} home/build/share
    ln -s "$PWD/other/sub" home/data/deeper
    open=2 in_every_form shows_only_what_is_open home/build/app --add=home/build/share
    expect 1 grep -rlx SECRET result
    bundles --dry-run home/build/app --add=home/build/share
    same 4 grep -c 'private/a:\|private/sub:\|other/c:\|other/sub:' err
}

test_what_is_added_from_a_closed_folder_is_for_its_owner() {
    mkdir -p source/{bin,private/sub,closed/share,open/share} && chmod 700 source/private source/closed/share
    program source/bin/app '' -static -nostdlib -e main
    printf '\nSECRET\n' | tee source/private/{a,b,sub/c} source/closed/share/d >/dev/null
    printf '\nOPEN\n' >source/open/share/e
    ln -s private/b source/link && pack source source.tar
    open=0 in_every_form shows_only_what_is_open source/bin/app --add=source/{private/{a,sub},link}
    same 3 grep -c 'only the owner' <(eltool bundle --dry-run source/bin/app --add=source/{private/{a,sub},link} 2>&1)
    same 3 grep -c . <(grep -rlx SECRET result)
    open=0 in_every_form shows_only_what_is_open --root=source.tar source.tar/bin/app --add=source.tar/private/a
    chmod 700 source && mkdir build && mv source/bin build
    open=1 in_every_form shows_only_what_is_open --root=source build/bin/app --add=source/{closed,open}/share
}

test_a_build_in_a_closed_folder_is_for_everyone() {
    mkdir -m 700 home other
    library other/libleaf.so "$(giving leaf 1)"
    program home/bin/app "$(printing leaf)" other/libleaf.so RUNPATH="$PWD/other"
    echo 1 >home/data && echo 2 >here && chmod 700 .
    bundles home/bin/app --add={home/data,here} -o root
    same '' cat err
    same "$(find root -type f)" open_to_all root
}

test_a_linked_folder_brings_certificates_and_no_keys() {
    mkdir -p data project/{.git,credentials}
    local name key=$'-----BEGIN EC PRIVATE KEY-----\nMock\n-----END EC PRIVATE KEY-----'
    local secrets=(.npmrc .pypirc id_rsa .git/config credentials.json server.pem chain.pem account.json)
    for name in "${secrets[@]}" token; do echo mock >"project/$name"; done
    mv project/token . && ln -s ../token project/.netrc
    echo "$key" >project/server.pem
    yes -- '-----BEGIN CERTIFICATE-----' | head -n 5000 >project/ca.pem
    cat project/{ca,server}.pem >project/chain.pem
    jq -n --arg key "$key" '{$key}' >project/account.json
    echo 'HEADER = "-----BEGIN PRIVATE KEY-----"' | tee project/credentials/parse.py >project/id_rsa.pub
    ln -s ../project data/
    bundles /bin/true --add=data -o root
    same 'ca.pem|id_rsa.pub|parse.py' sort <(find "root$PWD" -type f -printf '%f\n')
    bundles /bin/true --add=data --dry-run
    for name in "${secrets[@]}"; do says err "project/$name"; done
}

test_exclusion() {
    product RPATH="$PWD/lib"
    mkdir -p data/{doc,tests} && touch data/{keep,a.pyc,doc/a,tests/a} named
    ln -s tests/a data/link
    bundles bin/app --add=data --add=named --exclude={'*.pyc',data/doc,tests,named,unmatched} -o root
    same "root$PWD/data/keep" find "root$PWD/data" -type f
    has_no root named
    says err unmatched
    leaves_nothing 1 libleaf.so eltool bundle bin/app --exclude=libleaf.so
}

test_a_provided_library_need_not_be_there() {
    with_chroot || return 0
    library driver/libdriver.so.1 "$(giving driver 5)"
    program app "$(printing driver)" driver/libdriver.so.1
    leaves_nothing 1 libdriver.so.1 eltool bundle app
    bundles app --provided='libdriver.so.*' -o root
    says out libdriver.so.1
    cp driver/* root/usr/lib/ || cp driver/* root/lib/
    runs_in root 5 "$PWD/app"
}

test_what_a_provided_library_shares_with_the_bundle() {
    with_chroot || return 0
    empty_libraries lib/lib{shared,private}.so
    library lib/libdriver.so '' +lib{shared,private}.so +libm.so.6
    library lib/libmine.so '' +libshared.so
    program app "$(printing)" +libdriver.so +libmine.so RPATH="$PWD/lib"
    bundles app --provided=libdriver.so -o root
    has_no root libdriver.so
    has_no root libprivate.so
    cp lib/lib{driver,private}.so "root$PWD/lib"
    runs_in root 0 "$PWD/app"
}

test_a_root_as_a_folder_a_tar_and_an_image() {
    with_chroot || return 0
    make_root source
    (mkdir source/opt && cd source/opt && product RPATH=/opt/lib)
    mkdir -p source/usr/bin && ln -s /opt/bin/app source/usr/bin/app
    head -c 300000 /dev/urandom >source/opt/data
    pack source source.tar.gz
    docker_save image.tar '' source.tar.gz
    local source
    for source in source source.tar.gz image.tar; do
        bundles --root=$source $source/usr/bin/app --add=$source/opt/data -o "from-${source//./-}"
        same 3 as_root chroot "from-${source//./-}" /usr/bin/app
        same '' cmp source/opt/data "from-${source//./-}/opt/data"
    done
}

test_the_environment_of_an_image() {
    with_chroot || return 0
    make_root source
    (mkdir source/opt && cd source/opt && product)
    pack source layer.tar
    docker_save image.tar 'Env: ["LD_LIBRARY_PATH=/opt/lib"]' layer.tar
    bundles --root=image.tar image.tar/opt/bin/app -o root
    runs_in root 3 /opt/bin/app
}

test_an_overlay() {
    with_chroot || return 0
    (mkdir -p new/opt/eltool-test && cd new/opt/eltool-test && product)
    mkdir -p new/etc/ld.so.conf.d && echo /opt/eltool-test/lib >new/etc/ld.so.conf.d/test.conf
    bundles --overlay=new /opt/eltool-test/bin/app -o root
    runs_in root 3 /opt/eltool-test/bin/app
}

test_builds_for_newer_processors() {
    on_x86_64 && with_chroot || return 0
    library lib/libfoo.so "$(giving foo 1)"
    library lib/glibc-hwcaps/x86-64-v2/libfoo.so "$(giving foo 2)"
    program app "$(printing foo)" lib/libfoo.so RUNPATH="$PWD/lib"
    requires 'glibc-hwcaps' test "$(./app)" = 2 || return 0
    bundles app -o root
    runs_in root 2 "$PWD/app"
    GLIBC_TUNABLES=glibc.cpu.hwcaps=-SSE4_2 runs_in root 1 "$PWD/app"
    bundles app --cpu=baseline -o plain
    runs_in plain 1 "$PWD/app"
    program bare "$(printing foo)" lib/libfoo.so
    bundles bare --library-path=lib -o cached
    says err 'newer processors only'
    runs_in cached 2 "$PWD/bare"
}

test_musl() {
    requires musl-gcc command -v musl-gcc && with_chroot || return 0
    compiler=musl-gcc product
    bundles --library-path="$PWD/lib" bin/app -o root
    runs_in root 3 "$PWD/bin/app"
}

# runs_under_qemu TRIPLE EMULATOR LOADER: with a cache, which has that machine's flags.
runs_under_qemu() {
    local libc=/usr/$1/lib compiler
    requires "qemu-$2 and libc for $1" test -e "$libc/$3" -a -n "$(command -v "qemu-$2")" || return 0
    compiler=$(for_machine "$1")
    mkdir -p source/lib && cp "$libc/$3" "$libc/libc.so.6" source/lib/
    library source/opt/libfoo.so "$(giving foo 7)"
    program source/app 'int foo(void); void _exit(int); void _start(void) { _exit(foo()); }' \
        -pie source/opt/libfoo.so source/lib/libc.so.6 "-Wl,--dynamic-linker=/lib/$3"
    bundles --root=source --library-path=/opt source/app -o root
    expect 7 "qemu-$2" -L root root/app
}

test_aarch64() { runs_under_qemu aarch64-linux-gnu aarch64 ld-linux-aarch64.so.1; }
test_powerpc64() { runs_under_qemu powerpc64le-linux-gnu ppc64le ld64.so.2; }

test_what_is_no_program_or_would_not_start() {
    product RPATH="$PWD/lib"
    echo text >text && head -c 300 bin/app >short && chmod +x text short
    leaves_nothing 2 --add eltool bundle lib/libmid.so
    leaves_nothing 2 text eltool bundle text
    leaves_nothing 2 short eltool bundle short
    leaves_nothing 2 folder eltool bundle lib
    library lib/libmid.so ''
    expect 127 bin/app
    leaves_nothing 1 'uses mid' eltool bundle bin/app
    truncate -s 100 lib/libmid.so
    leaves_nothing 1 libmid.so eltool bundle bin/app
}

test_a_damaged_library_that_may_never_be_opened() {
    library lib/libpart.so.1 "$(using puts)"
    overwrite lib/libpart.so.1 $(($(dynamic_offset lib/libpart.so.1 SYMTAB) + 8)) 8 0x7fff0000
    program app "$(calling_dlopen load libpart.so.1)" RUNPATH="$PWD/lib"
    bundles app -o root
    says err libpart.so.1
    has_no root libpart.so.1
    bundles /bin/true --add=lib -o added
    says err libpart.so.1
    leaves_nothing 1 libpart.so.1 eltool bundle /bin/true --add=lib/libpart.so.1
}

test_a_set_id_bit_is_not_copied() {
    program app '' && chmod 4755 app
    bundles app -o root
    says err set-ID
    same 755 stat -c %a "root$PWD/app"
}

test_odd_names() {
    local name=$'a b\n\t\xff\e[1m' long
    long=$(printf 'x%.0s' {1..200})
    program "$name/$name" ''
    mkdir -p "data/$long" && echo 1 >"data/$long/$name" && ln -s "$long/$name" "data/$name"
    bundles "$name/$name" --add=data -o root
    does_not_say out $'\e'
    LC_ALL=C.UTF-8 bundles "$name/$name" --add=data -o root.tar
    mkdir unpacked && tar -C unpacked -xf root.tar
    same '' diff -r --no-dereference root unpacked
    same 1 cat "root$PWD/data/$name"
}

test_a_tar_is_the_same_each_time() {
    program app '' -static -nostdlib -e main
    mkdir data && touch data/{a,b}
    local ending
    for ending in tar tar.gz tgz tar.xz tar.zst tar.bz2; do
        bundles app --add=data -o first.$ending
        touch -d "@$RANDOM" app data/*
        (umask 077 && TZ=UTC-9 bundles --add=data app -o second.$ending)
        same '' cmp first.$ending second.$ending
        same '' cmp first.tar <(bsdcat first.$ending)
    done
    same 0 read_integer first.tgz 4 4
    SOURCE_DATE_EPOCH=86400 bundles app -o dated.tar
    TZ=UTC exits 0 tar --numeric-owner -tvf dated.tar >members
    same '0/0 1970-01-02' sort -u <(awk '{ print $2, $4 }' members)
    SOURCE_DATE_EPOCH=soon output=out.tar leaves_nothing 2 SOURCE_DATE_EPOCH eltool bundle app
}

test_an_output_in_use_is_left_alone() {
    mkdir full && echo 1 | tee full/.hidden file full.tar >/dev/null && ln -s nowhere dangling
    local name
    for name in full file full.tar dangling .; do
        refuses 'is not an empty' eltool bundle /bin/true -o $name
    done
    same '1|1|1' cat full/.hidden file full.tar
    refuses 'parent folder does not exist' eltool bundle /bin/true -o absent/out
    refuses -o eltool bundle /bin/true
    output=out.zip leaves_nothing 2 .tar.gz eltool bundle /bin/true
    output=out.tar.lz4 leaves_nothing 2 .tar.gz eltool bundle /bin/true
}

test_an_empty_folder_is_filled_and_stays() {
    mkdir -m 750 here there && ln -s there link
    bundles /bin/true -o new/
    bundles /bin/true -o link
    assertTrue '[ -L link ]'
    same "$(ls -A new)" ls -A there
    same 750 stat -c %a there
    assertEquals "$(ls -A new)" "$(cd here && eltool bundle /bin/true -o . >/dev/null && ls -A)"
}

test_a_file_that_cannot_be_written_leaves_nothing() {
    limited() { (ulimit -f 64 && eltool bundle "$@"); }
    local output
    for output in out out.tar out.tar.gz out.tar.zst; do
        leaves_nothing 2 'too large' limited /bin/true
    done
    output=. leaves_nothing 2 'too large' limited /bin/true
}

test_a_full_disk_leaves_nothing() {
    mkdir disk
    requires 'a mount namespace' unshare -rm mount -t tmpfs none disk || return 0
    local name
    for name in disk disk/out disk/out.tar; do
        expect 2 unshare -rm sh -c 'mount -t tmpfs -o size=64k none disk && eltool bundle /bin/true -o "$0"
            status=$?; ls -A disk; exit $status' $name
        says err 'No space left'
        same '' cat out
    done
}

test_a_plugin_that_lacks_a_symbol_in_its_host_gets_a_warning() {
    opening_program app "$(defining api)"
    library plugins/base.so "$(defining helper)"
    library plugins/upper.so "$(using api helper)"
    expect 0 eltool bundle app --add=plugins --dry-run
    same '' cat err
    library plugins/newer.so "$(using api helper gone)"
    expect 1 ./app plugins/newer.so
    expect 0 eltool bundle app --add=plugins --dry-run
    says err 'newer.so: warning: uses gone, which neither app nor any added file defines'
    refuses 'give it to --add' eltool bundle plugins --dry-run
}

test_it_tells_of_what_a_program_names_and_the_source_has() {
    make_root root && mkdir -p root/{etc/app,usr/lib/app/modules,usr/share/{app,empty},var/lib/app}
    touch root/{etc/app/{app.conf,key},usr/lib/app/modules/one,usr/share/app/page,var/lib/app/state}
    chmod 600 root/etc/app/key
    library root/usr/lib/libpart.so.1 'const char *modules = "/usr/lib/app/modules";'
    program root/usr/bin/app 'const char *paths[] = {"/etc/app/", "/etc/app/app.conf", "/usr/share/absent",
        "/usr/share/empty:/usr/share/app/%s", "/usr/lib", "/var/lib/app", "see /usr/lib/app for more"};' \
        root/usr/lib/libpart.so.1
    bundles --root=root root/usr/bin/app --dry-run
    says out 'named in app; holds private files'
    grep -o -e '--add=[^ ]*' out >options
    same "--add=$PWD/root/etc/app|--add=$PWD/root/usr/lib/app/modules|--add=$PWD/root/usr/share/app" cat options
    # shellcheck disable=SC2046 # a list of options
    bundles --root=root root/usr/bin/app $(cat options) -o made
    does_not_say out --add
    assertTrue 'the data is there' 'test -f made/usr/share/app/page'
}

test_python_starts_with_the_advised_library() {
    with_chroot && requires Python test -x /usr/bin/python3 || return 0
    bundles /usr/bin/python3 -o bare
    says err 'does not start without its standard library'
    local option
    option=$(grep -o -e '--add=.*' err)
    expect 1 as_root chroot bare /usr/bin/python3 -c pass
    bundles /usr/bin/python3 "$option" -o whole
    does_not_say err 'standard library'
    expect 0 as_root chroot whole /usr/bin/python3 -c 'import json'
    install -D /usr/bin/python3 far/from/its/library/bin/python3
    bundles far/from/its/library/bin/python3 --dry-run
    says err 'none lies near the program'
}

. shunit2
