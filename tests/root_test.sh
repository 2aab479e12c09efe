#!/bin/bash
# Other roots. The real loader, inside a chroot, judges each rule.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

with_root() {
    requires 'chroot or user namespaces' as_root chroot / true && make_root root
}

# confined_alike STATUS PATH: both name the same files, by their inodes.
confined_alike() {
    as_root chroot root "$2" >real 2>/dev/null
    assertEquals "a real start" "$1" $(($? != 0))
    expect "$1" eltool needed --root=root "${@:3}" --format=tsv --columns=path "root$2"
    [ "$1" != 0 ] || same "$(cat real)" xargs -d '\n' stat -L -c %i <out
}

test_links_and_dot_dot_stay_inside() {
    with_root || return 0
    empty_libraries root/opt/real/lib{a,b}.so root/libup.so libup.so
    mkdir -p root/usr/lib root/bin
    ln -s /opt/real/liba.so root/usr/lib/
    ln -s ../../../../../opt/real root/usr/lib/more
    program root/opt/app @inodes.c +liba.so +libb.so +libup.so RUNPATH='/usr/lib/more:/..'
    ln -s /opt/app root/bin/app
    confined_alike 0 /bin/app
    same "$(rows name symbols root/opt/app)" rows name symbols --root=root root/bin/app
}

test_the_host_is_never_consulted() {
    with_root || return 0
    empty_libraries outside/libx.so
    program root/app @inodes.c +libm.so.6
    confined_alike 1 /app
    program root/app @inodes.c +libx.so RUNPATH="$PWD/outside:\$ORIGIN/../outside"
    LD_LIBRARY_PATH=$PWD/outside confined_alike 1 /app
}

test_a_file_outside_keeps_its_own_libraries() {
    make_root root
    empty_libraries dist/lib/libx.so
    program dist/bin/app '' +libx.so RUNPATH='$ORIGIN/../lib'
    expect 0 eltool needed --root=root root/../dist/bin/app
    says out "$PWD/dist/bin/../lib/libx.so"
    says out '=> root/lib'
}

test_the_cache_in_each_format() {
    with_root || return 0
    empty_libraries root/opt/lib/libx.so.{1,9,10} root/opt/lib/libx{9,10}.so root/opt/later/libx.so.1
    echo 'include /etc/ld.so.conf.d/*.conf' >root/etc/ld.so.conf
    mkdir root/etc/ld.so.conf.d && printf '/opt/lib # ours\n/opt/later\n' >root/etc/ld.so.conf.d/a.conf
    program root/app @inodes.c +libx.so.{1,9,10} +libx{9,10}.so
    confined_alike 1 /app
    says err 'is in a folder that ld.so.conf lists'
    local format
    for format in old compat new; do
        as_root ldconfig -X -r root -c $format
        confined_alike 0 /app
    done
    overwrite root/etc/ld.so.cache 20 4 0x7fffffff
    confined_alike 1 /app
}

test_capabilities_in_the_cache() {
    with_root || return 0
    empty_libraries root/opt/{.,glibc-hwcaps/x86-64-v{2,3,9}}/liba.so root/opt/{.,tls}/libb.so
    echo /opt >root/etc/ld.so.conf
    as_root ldconfig -X -r root
    program root/app @inodes.c +liba.so +libb.so
    confined_alike 0 /app --cpu=native
    assertContains "$(rows path needed --root=root root/app)" "$PWD/root/opt/liba.so"
}

test_the_preload_file() {
    with_root || return 0
    empty_libraries root/lib{a,b,c1}.so
    printf '/liba.so:/absent.so\t/libb.so # /libc1.so\n' >root/etc/ld.so.preload
    program root/app @inodes.c
    confined_alike 0 /app
}

test_an_old_distribution() {
    requires 'a glibc 2.17 sysroot in ELTOOL_SYSROOT' test -d "${ELTOOL_SYSROOT-}" || return 0
    local source='long getrandom(void *, unsigned long, int); int main(void) { return getrandom(0, 0, 0); }'
    program new "$source"
    "$ELTOOL_SYSROOT"/lib64/ld-linux-x86-64.so.2 --library-path "$ELTOOL_SYSROOT/lib64" ./new 2>real
    says real "GLIBC_2.25' not found"
    expect 1 eltool needed --root="$ELTOOL_SYSROOT" new
    says out 'needs version GLIBC_2.25 for getrandom'
    says out 'stops at GLIBC_2.17'
    program old '' --sysroot="$ELTOOL_SYSROOT" -B"$ELTOOL_SYSROOT/usr/lib64" -L"$ELTOOL_SYSROOT/usr/lib64" -no-pie
    expect 0 eltool symbols --bindings --root="$ELTOOL_SYSROOT" old
}

test_rules_that_changed_since_2_17() {
    requires 'a glibc 2.17 sysroot in ELTOOL_SYSROOT' test -d "${ELTOOL_SYSROOT-}" || return 0
    local compiler='gcc -nostdlib' LOADER=$ELTOOL_SYSROOT/lib64/ld-linux-x86-64.so.2
    local target=(--root="$ELTOOL_SYSROOT" --cpu=native)
    empty_libraries {.,glibc-hwcaps/x86-64-v2,haswell}/liba.so lib64/libb.so
    compile libpie.so '' -pie -fPIE -e 0
    library libtop.so '' +liba.so +libb.so +libpie.so RUNPATH='$ORIGIN:$ORIGIN/$LIB'
    loads_alike 0 libtop.so

    library libold.so 'int f;' VERSIONS='V1 { f; };'
    library libnew.so 'int f;' VERSIONS='V1 { f; };'
    library libtop.so 'extern int f; int *use = &f;' libold.so +libnew.so RUNPATH='$ORIGIN'
    library libold.so 'int rest;' VERSIONS='V1 { rest; };'
    as_process libtop.so LD_TRACE_LOADED_OBJECTS=1 LD_WARN=1 LD_BIND_NOW=1 >real 2>&1
    says real 'symbol f, version V1 not defined in file libold.so'
    expect 1 predicted symbols --bindings libtop.so
}

# Starts a process whose root is the folder `root`, in a mount namespace of its own, as $container.
start_container() {
    mkdir root/old && mkfifo root/started root/stop
    program root/bin/waits '#include <stdio.h>
        int main(void) { return fclose(fopen("/started", "w")) || !fopen("/stop", "r"); }'
    local user=-r
    [ "$(id -u)" != 0 ] || user=
    unshare $user -m sh -c 'mount --bind root root && mount --rbind /proc root/proc && cd root && pivot_root . old &&
        exec /bin/waits' &
    container=$!
    expect 0 timeout 60 cat root/started
}

test_the_root_of_a_running_container() {
    with_root && requires 'mount namespaces' as_root unshare -m true || return 0
    library root/opt/lib/libx.so ''
    ln -s /opt/lib root/opt/link
    program root/opt/finds '' +libx.so RUNPATH='$ORIGIN/link'
    program root/opt/lacks '' +libm.so.6
    expect 127 as_root chroot root /opt/lacks
    start_container
    local root=/proc/$container/root
    same "$root/opt/lib/libx.so" grep libx <(rows path needed --root="$root" "$root/opt/finds")
    same 'libm.so.6 -' grep libm <(exits 1 rows name,path needed --root="$root" "$root/opt/lacks")
    ln -s "$root" link
    same "$root/opt/lacks libm.so.6" exits 1 rows file,subject check --root=link "$root"/{opt,proc}
    expect 0 eltool needed --root="$root" "/proc/$container/exe"
    says out "=> $root/lib"
    : >root/stop
    wait $container
}

test_a_file_is_no_folder_under_a_root() {
    with_root || return 0
    empty_libraries root/opt/libx.so
    ln -s /opt root/link
    program root/app @inodes.c +/link/libx.so/.
    confined_alike 1 /app
}

test_a_bad_root() {
    refuses 'absent: No such file' eltool needed --root=absent /bin/true
    refuses 'a root must be a folder' eltool needed --root=/bin/true /bin/true
}

test_a_file_outside_does_not_lead_back_to_the_host() {
    make_root root
    local libm
    libm=$(dirname "$(ldd /bin/true | awk '/libc.so/ { print $3 }')")/libm.so.6
    program dist/app '' +libm.so.6 RUNPATH="\$ORIGIN:\$ORIGIN/../../../../../../../..${libm%/*}"
    ln -s "$libm" dist/
    expect 1 eltool needed --root=root dist/app
}

test_an_interpreter_that_may_not_be_executed() {
    with_root || return 0
    program root/app @inodes.c
    chmod -x "root$LOADER"
    confined_alike 1 /app
}

test_origin_does_not_lead_beside_the_root() {
    make_root root
    library root-old/libx.so ''
    library root/-old/liby.so ''
    library root/libtop.so '' +libx.so +liby.so RUNPATH='${ORIGIN}-old' -nostdlib
    ln -s root link
    local file
    for file in root/libtop.so ./root/./libtop.so link/libtop.so; do
        same "libx.so -|liby.so $PWD/root/-old/liby.so" exits 1 rows name,path needed --root=root $file
    done
}

. shunit2
