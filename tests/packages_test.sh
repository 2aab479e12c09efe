#!/bin/bash
# Packages as folders, installed packages, and overlays. What a real unpacker leaves is the measure.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"
FORMATS=(p.{tar,tar.gz,tar.xz,tar.lzma,tar.zst,tar.bz2,zip,whl,cpio,cpio.gz,deb,rpm,conda,conda.tar.bz2,apk})

# variable PATH NAME: a library that defines only this.
variable() {
    library "$1" "int $2;" -nostdlib
}

# holds 'MEMBER SYMBOL|...' PACKAGE [OPTION...]
holds() {
    same "$2/${1//|/|$2/}" rows file,name symbols --defined "${@:2}"
}

# A program and its library in tree/. Most of a package of it is the table in the library.
product() {
    library tree/opt/lib/libx.so.1 "int x[] = {$(seq -s, 7 7 140000)};" -nostdlib
    program tree/opt/bin/app "$(using x)" tree/opt/lib/libx.so.1 RUNPATH='$ORIGIN/../lib'
    echo 'Read me.' >tree/opt/README
}

# app/ needs x from libx.so.1, which libx/ has.
app_and_library() {
    library libx/usr/lib/libx.so.1 'int x;'
    program app/usr/bin/app "$(using x)" libx/usr/lib/libx.so.1
}

# installed STATUS PROGRAM FOLDER...: a real start in a copy of root/ with these unpacked over it.
installed() {
    local folder
    requires 'chroot or user namespaces' as_root chroot / true || return 0
    rm -rf real && cp -a root real
    for folder in "${@:3}"; do tar_of "$folder" | tar -C real -x --keep-directory-symlink; done
    as_root ldconfig -r real 2>/dev/null
    expect "$1" as_root chroot real "$2"
}

test_each_format_reads_as_its_folder() {
    local file
    product
    library tree/opt/lib/broken.so "$(using absent)" +libabsent.so.1
    deb_compression=xz pack tree xz.deb
    deb_compression=zstd pack tree zstd.deb
    deb_compression=none pack tree plain.deb
    rpm_payload=w1.xzdio pack tree xz.rpm
    rpm_payload=w3.zstdio pack tree zstd.rpm
    pack tree "${FORMATS[@]}"
    cp p.tar.xz misnamed.zip
    for file in "${FORMATS[@]}" {xz,zstd,plain}.deb {xz,zstd}.rpm misnamed.zip; do
        same "$(rows file,name,value,size symbols tree | sed "s/^tree/$file/")" rows file,name,value,size symbols "$file"
        same x rows name symbols --defined "$file/opt/lib/libx.so.1"
        same "$file/opt/lib/broken.so missing-library libabsent.so.1" exits 1 rows file,rule,subject check "$file"
        refuses 'No such file' eltool symbols "$file/opt/absent"
    done
}

test_each_dialect_of_tar_and_cpio() {
    local format long
    long=$(printf 'folder%d/' {1..20})libx.so
    variable "tree/$long" x
    for format in gnutar pax ustar odc newc; do
        bsdtar -cf "$format" --format=$format -C tree .
        holds "$long x" $format
    done
    truncate -s 2M "tree/$long" && tar_of tree --sparse >sparse.tar
    holds "$long x" sparse.tar
}

test_links_lead_where_they_would_after_unpacking() {
    local file
    library tree/opt/real/libx.so.1.2 'int x;' SONAME=libx.so.1
    program tree/opt/bin/app "$(using x)" tree/opt/real/libx.so.1.2 RUNPATH='$ORIGIN/../lib'
    ln -s libx.so.1.2 tree/opt/real/libx.so.1 && ln -s real tree/opt/lib
    starts 0 tree/opt/bin/app
    for file in p.{tar,zip,cpio,deb,rpm,conda,apk}; do
        pack tree "$file"
        passes "$file"
        same x rows name symbols --defined "$file/opt/lib/libx.so.1"
    done
}

# A tar has the data with the first name, and a cpio with the last.
test_hard_links() {
    local file
    variable tree/a.so x && ln tree/a.so tree/b.so && ln tree/a.so tree/c.so
    for file in p.{tar,cpio,deb,rpm}; do
        pack tree "$file"
        holds 'a.so x|b.so x|c.so x' "$file"
    done
}

test_a_later_member_replaces_an_earlier_one() {
    variable first/a.so old && ln first/a.so first/b.so && cp first/a.so first/c.so && ln -s b.so first/d.so
    variable second/a.so new && ln -s a.so second/c.so && cp second/a.so second/d.so
    tar -cf p.tar -C first {a,b,c,d}.so -C ../second {a,c,d}.so
    mkdir real && tar -C real -xf p.tar
    holds 'a.so new|b.so old|d.so new' real
    holds 'a.so new|b.so old|d.so new' p.tar
    same new rows name symbols --defined p.tar/c.so
}

test_names_are_bytes_in_any_locale() {
    local name file locale
    for name in $'caf\xe9.so' $'caf\xc3\xa9.so'; do
        rm -rf tree && variable "tree/$name" x
        pack tree p.{tar,cpio,deb,zip} 2>/dev/null
        LC_ALL=C.UTF-8 pack tree utf8.zip
        LC_ALL=C.UTF-8 tar_of tree --format=pax >pax.tar
        for locale in C C.UTF-8; do
            for file in p.{tar,cpio,deb,zip} utf8.zip pax.tar; do
                LC_ALL=$locale same x rows name symbols --defined "$file/$name"
            done
        done
    done
}

test_no_link_leads_out() {
    local link
    variable outside/libx.so outer && variable "tree$PWD/outside/libx.so" inner
    ln -s "$PWD/outside/libx.so" tree/absolute && ln -s "$LIBC" tree/system
    ln -s ../outside/libx.so tree/climbing && ln -s .. tree/up && ln -s loop tree/loop
    pack tree p.tar
    same inner rows name symbols --defined p.tar/absolute
    refuses 'Too many levels' eltool symbols p.tar/loop
    for link in system climbing up/outside/libx.so; do refuses 'No such file' eltool symbols "p.tar/$link"; done
}

test_nothing_is_written_under_the_name_of_a_member() {
    variable tree/libx.so x
    mkdir outside scratch && ln -s "$PWD/outside" tree/link
    bsdtar -cPf climbing.tar -C tree -s ',^,../outside/,' libx.so
    bsdtar -cPf climbing.zip --format=zip -C tree -s ',^,a/../../outside/,' libx.so
    bsdtar -cPf absolute.tar -C tree -s ",^,$PWD/outside/," libx.so
    TMPDIR=scratch refuses .. eltool symbols climbing.tar
    TMPDIR=scratch refuses .. eltool symbols climbing.zip
    TMPDIR=scratch holds "${PWD#/}/outside/libx.so x" absolute.tar
    mkdir -p "tree$PWD/outside"
    bsdtar -cf linked.tar -C tree -s ',^libx,link/libx,' "${PWD#/}/outside" link libx.so
    TMPDIR=scratch holds "${PWD#/}/outside/libx.so x" linked.tar
    same '' find outside scratch -mindepth 1
}

test_a_cut_package_gives_no_answer() {
    local file size length ends
    product && pack tree "${FORMATS[@]}"
    for file in "${FORMATS[@]}"; do
        size=$(stat -c %s "$file")
        # The last bytes of a plain tar or cpio are padding.
        case $file in *.tar | *.cpio) ends=() ;; *) ends=($((size - 30)) $((size - 2))) ;; esac
        for length in 30 300 $((size / 4)) $((size / 2)) $((size * 3 / 4)) "${ends[@]}"; do
            head -c "$length" "$file" >"cut-$length-$file"
            refuses "cut-$length-$file" eltool symbols "cut-$length-$file"
            same '' cat out
            refuses "cut-$length-$file" eltool check "cut-$length-$file"
        done
    done
}

test_a_cut_between_two_members() {
    local file
    variable tree/a.so a && variable tree/b.so b && pack tree p.deb
    tar -b1 -C tree -c a.so | head -c -1024 >cut.tar
    bsdtar -cf whole.cpio --format=newc -C tree a.so b.so
    head -c "$(grep -abo 070701 whole.cpio | sed -n '2s/:.*//p')" whole.cpio >cut.cpio
    head -c "$(grep -abo data.tar p.deb | cut -d: -f1)" p.deb >cut.deb
    for file in cut.{tar,cpio,deb}; do refuses "$file" eltool check "$file"; done
}

# An apk is whole up to the end of each of its streams.
test_an_apk_without_its_last_stream() {
    variable tree/a.so a && pack tree p.apk
    head -c "$(grep -aboP '\x1f\x8b\x08\0\0\0\0\0' p.apk | sed -n '3s/:.*//p')" p.apk >cut.apk
    expect 0 gzip -t cut.apk
    refuses cut.apk eltool symbols cut.apk
}

# Of the data in a plain tar, a cpio, an lzma stream and an rpm, no checksum is promised.
test_a_flipped_byte_gives_no_answer() {
    local file
    product
    for file in p.{tar,tar.gz,tar.xz,tar.zst,tar.bz2,zip,whl,cpio,cpio.gz,deb,conda,conda.tar.bz2,apk}; do
        pack tree "$file"
        case $file in
        *.tar) flip "$file" 515 ;;
        *.cpio) flip "$file" "$(grep -abo 070701 "$file" | sed -n '2s/:.*//p')" ;;
        *) flip "$file" $(($(stat -c %s "$file") / 2)) ;;
        esac
        refuses "$file" eltool symbols "$file"
        same '' cat out
    done
}

test_damage_in_a_member_that_is_not_needed() {
    local size
    variable tree/a.so a
    for size in 5000 2000000; do
        head -c $size /dev/zero >tree/data
        rm -f p.zip && zip -q0j p.zip tree/a.so tree/data
        flip p.zip $(($(stat -c %s p.zip) - 1000))
        refuses p.zip eltool check p.zip/a.so
    done
    pack tree p.tar.gz && flip p.tar.gz $(($(stat -c %s p.tar.gz) - 8))
    expect 1 gzip -t p.tar.gz
    refuses p.tar.gz eltool check p.tar.gz
}

test_a_damaged_package_does_not_hide_a_sound_one() {
    variable tree/a.so a && pack tree good.zip
    head -c -10 good.zip >bad.zip
    same 'good.zip/a.so a' exits 2 rows file,name symbols --defined bad.zip good.zip
    refuses bad.zip eltool check --root=bad.zip good.zip
    refuses bad.zip eltool check --overlay=bad.zip good.zip
    refuses bad.zip eltool check --baseline=bad.zip good.zip
}

test_a_scratch_file_that_cannot_be_written() {
    local file
    product && pack tree p.{tar.gz,zip,deb}
    with_small_files() { (ulimit -f 8 && exec eltool "$@"); }
    for file in p.*; do
        refuses 'File too large' with_small_files check "$file"
        TMPDIR=absent refuses 'No such file' eltool check "$file"
        says err absent
    done
}

# bulky NAME...: NAME.whl, whose library defines NAME and takes 1 MiB of the scratch file.
bulky() {
    local name
    for name; do
        library "$name/x.so" "char ${name}[1 << 20] = {[0 ...(1 << 20) - 1] = 1};" -nostdlib
        pack "$name" "$name.whl"
    done
}

test_a_refused_package_gives_its_room_back() {
    local i
    bulky first last
    tar -cf bad.tar -C first x.so && tar -rPf bad.tar -C first --transform='s,^,../,' x.so
    for i in {1..6}; do cp bad.tar "bad$i.tar"; done
    in_5_mib() { (ulimit -f 5120 && eltool "$@"); }
    expect 2 in_5_mib symbols -j1 --defined --format=tsv --columns=name first.whl bad?.tar last.whl
    same 'first|last' cat out
    same 6 grep -c 'has \.\. in its name' err
}

# after_steps STEP...: one process takes the steps, and leaves the length and the disk use of its
# scratch file in out, in whole MiB. +a.whl reads x.so through a target that stays open, -a.whl closes
# that target, and !a.whl has a forked child close the target.
after_steps() {
    mkdir -p scratch
    cat >steps.c <<'END'
#include <sys/wait.h>
int main(int count, char **steps) {
    static struct eltool_target *targets[256];
    for (int i = 2; i < count; i++) {
        struct eltool_target **target = &targets[(unsigned char)steps[i][1]];
        char path[100];
        snprintf(path, sizeof path, "%s/x.so", steps[i] + 1);
        if (*steps[i] == '-') { eltool_target_close(*target); *target = NULL; continue; }
        if (*steps[i] == '!' && !fork()) { eltool_target_close(*target); _exit(0); }
        if (*steps[i] == '!') { CHECK(wait(NULL) > 0); continue; }
        if (!*target) *target = eltool_target_open(NULL, &error);
        struct eltool_file *file = eltool_file_open(*target, path, &error);
        CHECK(file);
        eltool_file_close(file);
    }
    return system(steps[1]) != 0;
}
END
    TMPDIR=$PWD/scratch host "$(<steps.c)" -- 'stat -Lc "%s %b" $(find /proc/$PPID/fd -lname "*/scratch/*") >size' "$@"
    awk '{ print int($1 / 2 ^ 20), int($2 / 2 ^ 11) }' size >out
}

test_a_closed_package_gives_its_room_back() {
    bulky root a b c
    after_steps +root.whl {+,-}a.whl {+,-}b.whl {+,-}c.whl +a.whl +root.whl
    same 2 cut -d ' ' -f 1 out
    after_steps +root.whl +a.whl +b.whl -a.whl -b.whl +root.whl
    same 1 cut -d ' ' -f 1 out
    after_steps +root.whl +a.whl '!a.whl' +a.whl
    same 2 cut -d ' ' -f 1 out
}

test_a_package_between_two_open_ones_gives_its_room_back() {
    bulky root a b c
    requires 'a file system with holes' fallocate -p -l 4096 a/x.so || return 0
    after_steps +root.whl +a.whl +b.whl -a.whl +c.whl -b.whl +root.whl +c.whl
    same '4 2' cat out
}

test_the_limit_on_folders_in_a_name() {
    variable libx.so x
    tar -cf fits.tar --transform="s,^,$(printf 'd/%.0s' {1..256})," libx.so
    tar -cf deep.tar --transform="s,^,$(printf 'd/%.0s' {1..257})," libx.so
    same x rows name symbols --defined fits.tar
    refuses '256 folders' confined symbols deep.tar
}

# Each name has one folder. The depth comes from two links, of which the second starts in the first.
test_links_do_not_get_round_the_limit_on_folders() {
    local rest
    variable libx.so x && ln -s "$(printf 'd/%.0s' {1..200})" first
    for rest in 56 57; do
        ln -sfn "first/$(printf 'e/%.0s' $(seq $rest))" second
        tar -cf $rest.tar --transform='s,^libx,second/libx,' first second libx.so
    done
    same x rows name symbols --defined 56.tar
    refuses '256 folders' confined symbols 57.tar
    says err 57.tar
    says err second/libx.so
    mkdir folder && tar -rf 56.tar --transform='s,^,second/,' folder
    refuses second/folder confined symbols 56.tar
}

test_the_limit_on_members() {
    : >empty && tar -b1 -c empty | head -c 512 >block
    yes block | head -n 1001 | xargs cat | zstd -q >thousand.zst
    { yes thousand.zst | head -n 1000 | xargs cat && head -c 1024 /dev/zero | zstd -q; } >p.tar.zst
    refuses members confined symbols p.tar.zst
}

test_the_limit_on_unpacked_bytes() {
    truncate -s 257G hole && tar --sparse -cf p.tar hole
    refuses '256 GiB' confined symbols p.tar
}

test_packages_within_each_other() {
    variable libx.so x
    tar -czf 1.tgz libx.so && zip -q 2.zip 1.tgz && tar -cf 3.tar 2.zip && tar -cJf 4.txz 3.tar && tar -cf 5.tar 4.txz
    holds 'libx.so x' 4.txz/3.tar/2.zip/1.tgz
    refuses 'within' eltool symbols 5.tar/4.txz/3.tar/2.zip/1.tgz
    tar -cf both.tar libx.so 1.tgz
    holds 'libx.so x' both.tar
}

test_a_package_deep_in_an_archive_is_kept_by_its_name() {
    local file names=(p.{whl,deb,rpm,apk,conda} p-1-0.conda.tar.bz2)
    library tree/libx.so "int x[] = {$(seq -s, 7 7 7000)};" -nostdlib
    pack tree "${names[@]/#/outer/cache/}" outer/cache/p.jar && pack outer outer.tar.gz
    for file in "${names[@]}"; do holds 'libx.so x' "outer.tar.gz/cache/$file"; done
    refuses 'unpack it' eltool symbols outer.tar.gz/cache/p.jar
}

test_a_static_archive_is_no_package() {
    compile member.o 'int x;' -c && ar rcs libx.a member.o && tar -czf p.tgz libx.a
    same 'source.c|x' rows name symbols --defined libx.a
    same 'source.c|x' rows name symbols --defined p.tgz/libx.a
    expect 2 eltool symbols libx.a/member.o
}

test_a_host_in_a_package() {
    library plugin.so "$(using api)"
    opening_program tree/app "$(defining api)" && pack tree p.tar.gz
    expect 0 tree/app ./plugin.so
    passes --host=p.tar.gz/app plugin.so
    finds 1 'missing-symbol api' plugin.so
}

test_the_answer_is_the_same_with_any_number_of_jobs() {
    local i jobs
    library x.so "char large[600000] = {1}; $(using absent)"
    mkdir tree && for i in {1..9}; do cp x.so "tree/$i.so"; done
    pack tree p.{conda,deb,tar.gz,whl,zip}
    for jobs in 1 2 16; do
        same "$(exits 1 rows file,subject check -j1 p.*)" exits 1 rows file,subject check "-j$jobs" p.*
        same "$(printf '%s large\n' p.{conda,deb,tar.gz,whl,zip}/{1..9}.so)" rows file,name symbols --defined "-j$jobs" p.*
    done
}

test_findings_are_sorted_across_packages() {
    library tree/x.so "$(using absent)" && pack tree a.whl b.zip c.deb d.zip
    same "$(printf '%s/x.so\n' a.whl b.zip c.deb d.zip)" exits 1 rows file check a.whl b.zip c.deb d.zip
}

test_a_system_package_finds_its_own_libraries() {
    local file
    make_root root && app_and_library && cp -a libx/. app
    installed 0 /usr/bin/app app
    pack app p.{deb,rpm,apk,tar} && pack root root.tar
    for file in p.{deb,rpm,apk}; do
        passes "$file"
        passes --root=root "$file"
        passes --root=root.tar "$file"
    done
    finds 1 'missing-library libx.so.1' p.tar
}

test_a_package_is_judged_by_its_own_copy_and_for_its_own_files() {
    make_root root && app_and_library && cp -a libx/. root
    program root/usr/bin/broken '' +libabsent.so.1
    declares='Depends: libx' pack app sound.deb
    passes --root=root sound.deb
    library app/usr/lib/libx.so.1 'int y;' && pack app p.deb
    installed 127 /usr/bin/app app
    same 'p.deb/usr/bin/app x' exits 1 rows file,subject check --root=root p.deb
}

test_absolute_search_paths_and_links_lead_into_the_package() {
    local declares='Depends: base'
    make_root root && empty_libraries root/opt/base/libbase.so
    library app/opt/app/libx.so.1.0 'int x;' SONAME=libx.so.1
    program app/usr/bin/app "$(using x)" app/opt/app/libx.so.1.0 +libbase.so RUNPATH=/opt/lib:/opt/base
    mkdir app/opt/lib && ln -s /opt/app/libx.so.1.0 app/opt/lib/libx.so.1
    installed 0 /usr/bin/app app
    pack app p.deb
    passes --root=root p.deb
    program app/usr/bin/app '' +libbase.so RUNPATH='$ORIGIN/../../opt/base' && pack app p.deb
    passes --root=root p.deb
}

test_a_merged_usr_stays_merged() {
    mkdir -p root/usr/lib && ln -s usr/lib root/lib && make_root root
    library app/lib/own/libx.so.1 'int x;'
    program app/usr/bin/app "$(using x)" app/lib/own/libx.so.1 RUNPATH=/usr/lib/own
    installed 0 /usr/bin/app app
    pack app p.deb
    passes --root=root p.deb
}

test_packages_that_are_named_together_are_installed_together() {
    make_root root && app_and_library && declares='Depends: test-libx' pack app dist/app.deb && pack libx dist/libx.deb
    installed 127 /usr/bin/app app
    finds 1 'unjudged libx.so.1' --enable=unjudged --root=root dist/app.deb
    installed 0 /usr/bin/app app libx
    passes --enable=unjudged --root=root dist/{app,libx}.deb
    passes --enable=unjudged --root=root dist/{libx,app}.deb
    passes --enable=unjudged --root=root dist
}

test_packages_with_the_same_file_are_installed_apart() {
    local name
    for name in a b; do
        library "$name/usr/lib/libx.so.1" "int $name;"
        program "$name/usr/bin/$name" "$(using $name)" "$name/usr/lib/libx.so.1"
        pack $name $name.deb
    done
    passes a.deb b.deb
}

test_an_overlay_is_an_upgrade() {
    local overlay
    make_root root && app_and_library && cp -a app/. libx/. root
    library new/usr/lib/libx.so.1 'int y;' && pack new new.{deb,rpm,tar.gz} && pack root root.tar
    installed 127 /usr/bin/app new
    passes --root=root root/usr/bin
    for overlay in new new.*; do
        finds 1 'missing-symbol x' --root=root --overlay="$overlay" root/usr/bin
    done
    finds 1 'missing-symbol x' --root=root.tar --overlay=new.deb root.tar/usr/bin
    passes --root=root --overlay=new.deb --overlay=libx root/usr/bin
    expect 0 diff -r libx/usr/lib root/usr/lib
    refuses 'No such file' eltool check --overlay=absent root/usr/bin
}

test_an_overlay_over_this_machine() {
    app_and_library && pack libx libx.deb
    finds 1 'missing-library libx.so.1' app
    passes --overlay=libx.deb app
    expect 0 eltool needed --overlay=libx.deb --format=tsv --columns=path app/usr/bin/app
    says out /lib/libx.so.1
    does_not_say out libx.deb
}

test_an_overlay_gets_the_links_of_ldconfig() {
    make_root root && app_and_library && cp -a app/. root
    library "old/usr/lib/libx.so.1.9" 'int y;' SONAME=libx.so.1
    library "new/usr/lib/libx.so.1.10" 'int x;' SONAME=libx.so.1
    installed 0 /usr/bin/app new
    passes --root=root --overlay=new root/usr/bin
    cp -a old/. root && ln -s libx.so.1.9 "root/usr/lib/libx.so.1"
    installed 0 /usr/bin/app new
    passes --root=root --overlay=new root/usr/bin
    finds 1 'missing-symbol x' --root=root root/usr/bin
}

# ldconfig looks in the loader's own folders without being told.
test_an_overlay_gets_links_in_a_root_without_settings() {
    make_root root && app_and_library && cp -a app/. root
    library "new/usr/lib/$(gcc -print-multiarch)/libx.so.1.0" 'int x;' SONAME=libx.so.1
    installed 0 /usr/bin/app new
    passes --root=root --overlay=new root/usr/bin
}

test_an_overlay_adds_folders_to_the_cache() {
    make_root root && app_and_library && cp -a app/. root
    echo 'include /etc/ld.so.conf.d/*.conf' >root/etc/ld.so.conf
    install -D libx/usr/lib/libx.so.1 new/opt/x/libx.so.1
    installed 127 /usr/bin/app new
    finds 1 'missing-library libx.so.1' --root=root --overlay=new root/usr/bin
    mkdir -p new/etc/ld.so.conf.d && echo /opt/x >new/etc/ld.so.conf.d/x.conf && pack new new.deb
    installed 0 /usr/bin/app new
    passes --root=root --overlay=new root/usr/bin
    passes --root=root --overlay=new.deb root/usr/bin
}

test_a_baseline_in_a_package() {
    local format
    library old/usr/lib/libx.so.1 'int kept, gone;' && library new/usr/lib/libx.so.1 'int kept;'
    for format in whl deb tar.gz; do
        pack old "old.$format" && pack new "new.$format"
        passes --baseline="old.$format" "old.$format"
        finds 1 'exports gone' --baseline="old.$format" "new.$format"
    done
    expect 1 eltool check --baseline=old.deb new
    says out 'change the SONAME'
}

test_a_changed_soname_is_told_and_not_advised() {
    library old/libx.so.1 'int kept, gone;' && library renamed/libx.so.2 'int kept, gone;'
    library new/libx.so.2 'int kept;'
    pack old old.zip && pack renamed renamed.zip && pack new new.zip
    finds 0 'exports libx.so.1' --baseline=old.zip renamed.zip
    finds 1 'exports gone|exports libx.so.1' --baseline=old.zip new.zip
    expect 1 eltool check --baseline=old.zip new.zip
    says out libx.so.2
    does_not_say out 'change the SONAME'
}

test_a_new_requirement() {
    library outside/libv.so 'int a, b;' VERSIONS='V_1.9 { a; }; V_1.10 { b; } V_1.9;' && variable outside/libw.so w
    library old/libx.so "int x; $(using a)" outside/libv.so
    library new/libx.so "int x; $(using a b w)" outside/lib{v,w}.so
    pack old old.tar && pack new new.tar && eltool symbols --defined --format=tsv old >listing
    finds 0 'new-requirement V_1.10|new-requirement libw.so' --library-path=outside --baseline=old.tar new.tar
    expect 1 eltool check --library-path=outside --fail-on=warning --baseline=old.tar new.tar
    passes --library-path=outside --baseline=new.tar old.tar
    passes --library-path=outside --baseline=listing new.tar
}

test_the_library_takes_packages() {
    local name
    app_and_library && pack libx p.{tar,whl,conda,conda.tar.bz2,deb,rpm,apk} && pack app app.tar.gz
    oci_layout image '' p.tar && head -c 200 p.whl >cut.whl
    host @api/packages.c -- member
    for name in kinds overlay requirements progress; do expect 0 ./host $name; done
}

test_needed_says_how_to_find_the_libraries_of_a_deb() {
    empty_libraries tree/usr/lib/libown.so.1
    program tree/usr/bin/app '' +libown.so.1
    pack tree app.deb
    expect 1 eltool needed app.deb
    says err "add --overlay=$(realpath app.deb)"
    expect 0 eltool needed --overlay=app.deb app.deb
}

. shunit2
