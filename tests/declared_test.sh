#!/bin/bash
# A package is held to what it declares, whatever this machine has. dpkg and rpm are the measure.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"
LIB=usr/lib/$(gcc -dumpmachine)

# declaring LINES FOLDER FILE...
declaring() {
    declares=${1//|/$'\n'} pack "${@:2}"
}

# warns 'RULE SUBJECT|...' ARGUMENT...
warns() {
    finds 0 "$@"
}

# app/ needs frob from libfrob.so.1, which frob/ has.
app_and_library() {
    library "frob/$LIB/libfrob.so.1" "$(defining frob)"
    program app/usr/bin/app "$(using frob)" "frob/$LIB/libfrob.so.1"
}

# A program that needs zlib, which dpkg has installed here.
zlib_user() {
    requires "Debian's zlib" dpkg -L zlib1g && program app/usr/bin/app "$(using "${1:-zlibVersion}")" -lz
}

# ---- Versions ----

# orders_as KIND COMMAND VERSION...: COMMAND prints <, = or > for each pair on its input.
orders_as() {
    local a b
    cc -D_GNU_SOURCE -I"$TOP/lib" -o orders "$FIXTURES/api/version_orders.c" "$TOP/lib/package/version_orders.c"
    for a in "${@:3}"; do for b in "${@:3}"; do echo "$a $b"; done; done >pairs
    "$2" <pairs >expected
    exits 0 ./orders "$1" <pairs >got
    same '' diff <(paste pairs expected) <(paste pairs got)
}

by_dpkg() {
    local a b
    while read -r a b; do
        if dpkg --compare-versions "$a" lt "$b"; then echo '<'; elif dpkg --compare-versions "$a" eq "$b"; then echo '='; else echo '>'; fi
    done 2>/dev/null
}

by_rpm() {
    rpm --eval '%{lua: for line in io.lines() do
        local a, b = line:match("(%S+) (%S+)"); io.write(({"<", "=", ">"})[2 + rpm.vercmp(a, b)], "\n") end}' | grep .
}

# For versions that are given in rising order.
by_position() {
    awk '!($2 in place) { place[$2] = ++count } { print (place[$1] < place[$2] ? "<" : place[$1] > place[$2] ? ">" : "=") }'
}

test_versions_are_ordered_as_by_dpkg() {
    orders_as dpkg by_dpkg 0 1 1.0 1.00 1.0-0 1.0-1 1.0-1+b1 1.0~ 1.0~~ 1.0~rc1 1.0a 1.0A 1.0+ 1.0. 1.9 1.10 0:1.0 1:0.1 \
        10:1 1-2-3 1.0-1~bpo 1a2 1.a 99999999999999999999998 99999999999999999999999
}

test_versions_are_ordered_as_by_rpm() {
    orders_as rpm by_rpm {1,1.0,1.00,1_0,1.0.0,1.0a,1.0.a,1.0A,1.0~rc1,1.0~~,1.0^,1.0^git1,1.0^git1~a,1.9,1.10,a,1:0.1,0:1.0,1..0}-1 \
        1.0-{2,1.el9,10,1~a} 99999999999999999999998-1 99999999999999999999999-1
}

# The orders of apk-package(5), and of conda's documentation of VersionOrder.
test_versions_are_ordered_as_by_apk_and_conda() {
    orders_as apk by_position 1.01 1.1_alpha 1.1_beta2 1.1_beta10 1.1_pre 1.1_rc1 1.1 1.1-r1 1.1-r10 1.1_git1 1.1_p1 1.1a 1.1b 1.1.0 1.9 1.10 2
    orders_as conda by_position 0.4 0.4.1.rc 0.4.1 0.5a1 0.5b3 0.5 0.9.6 0.960923 1.0 1.1dev1 1.1a1 1.1.0dev1 1.1.a1 1.1.0rc1 \
        1.1.0 1.1.0post1 1.1post1 1996.07.12 '1!0.4.1' '2!0.4.1'
}

# ---- System packages ----

test_a_dependency_that_is_not_here_is_not_judged() {
    local package
    app_and_library
    declaring 'Depends: libfrob1' app app.deb && declaring "Requires: libfrob.so.1()(64bit)" app app.rpm
    declaring 'depend = so:libfrob.so.1' app app.apk && declaring '"depends": ["frob >=1"]' app app.conda
    for package in app.{deb,rpm,conda}; do
        passes "$package"
        finds 1 'unjudged libfrob.so.1' --enable=unjudged "$package"
    done
    expect 0 eltool check --verbose app.deb
    says err 'checked 1 file against the declared dependencies; not judged: libfrob.so.1'
    pack app bare.{deb,rpm,conda}
    for package in bare.*; do finds 1 'missing-library libfrob.so.1' "$package"; done
}

test_a_library_of_this_machine_counts_only_if_it_is_declared() {
    requires "Debian's sqlite" dpkg -L libsqlite3-0 || return 0
    program app/usr/bin/app "$(using sqlite3_open)" -lsqlite3
    declaring 'Depends: libc6' app app.deb
    expect 1 eltool check app.deb
    says out 'add libsqlite3-0 to Depends'
    declaring 'Depends: libsqlite3-0' app app.deb && passes --enable=unjudged app.deb
    declaring 'Depends: libsqlite3-dev' app app.deb && warns 'undeclared-library libsqlite3.so.0' app.deb
    declaring 'Recommends: libsqlite3-0' app app.deb && warns 'undeclared-library libsqlite3.so.0' app.deb
    declaring 'Depends: libsqlite3-0 (>= 99)' app app.deb && finds 1 'unjudged libsqlite3.so.0' --enable=unjudged app.deb
    pack app app.conda && finds 1 'missing-library libsqlite3.so.0' app.conda
    pack app app.tar && passes app.tar
}

test_what_the_essential_packages_bring_is_a_warning() {
    zlib_user || return 0
    pack app app.deb && warns 'undeclared-library libz.so.1' app.deb
}

test_a_plugin_may_count_on_what_is_recommended() {
    library app/usr/lib/app/frob.so "$(using frob)" +libfrob.so.1
    declaring 'Suggests: libfrob1' app app.deb && passes app.deb
    declaring 'Suggests: app-doc' app app.deb && finds 1 'missing-library libfrob.so.1' app.deb
}

test_a_build_folder_does_not_count() {
    app_and_library && program app/usr/bin/app "$(using frob)" "frob/$LIB/libfrob.so.1" RUNPATH="$PWD/frob/$LIB"
    expect 0 app/usr/bin/app
    pack app app.deb && finds 1 'missing-library libfrob.so.1' app.deb
    passes --library-path="frob/$LIB" app.deb
    pack app "app-1-py3-none-linux_$(uname -m).whl" && finds 1 'missing-library libfrob.so.1' app-*.whl
}

test_a_shipped_library_out_of_reach_is_not_left_to_a_dependency() {
    app_and_library && install -D "frob/$LIB/libfrob.so.1" app/opt/lib/libfrob.so.1
    declaring 'Depends: absent' app app.deb && finds 1 'missing-library libfrob.so.1' app.deb
}

# zlib has had this function since 1.2.9, and each program needs glibc 2.34 if it is built on that.
test_a_lower_bound_that_is_too_low() {
    zlib_user crc32_z || return 0
    declaring 'Depends: zlib1g (>= 1:1.2.3)' app app.deb && warns 'dependency-version crc32_z' app.deb
    declaring "Depends: $(shlibdeps app/usr/bin/app)" app app.deb && passes app.deb
    library lib/usr/lib/libr.so.1 'int getrandom(void); int f(void) { return getrandom(); }'
    declaring 'Depends: libc6 (>= 2.17)' lib r.deb && declaring '"depends": ["__glibc >=2.17,<3.0.a0"]' lib r.conda
    declaring 'Requires: libc.so.6(GLIBC_2.17)(64bit)' lib r.rpm
    warns 'dependency-version GLIBC_2.25|dependency-version GLIBC_2.25|dependency-version GLIBC_2.25' r.{deb,conda,rpm}
}

test_packages_go_together_as_their_dependencies_say() {
    app_and_library && library "old/$LIB/libfrob.so.1" ''
    declaring 'Package: frob|Version: 1' old frob_1.deb && declaring 'Package: frob|Version: 2|Provides: api' frob frob_2.deb
    declaring 'Depends: frob' app app.deb
    passes --enable=unjudged app.deb frob_1.deb frob_2.deb
    passes --enable=unjudged frob_2.deb frob_1.deb app.deb
    declaring 'Depends: frob (<< 2)' app app.deb && finds 1 'missing-symbol frob' app.deb frob_2.deb frob_1.deb
    declares='Depends: absent | api' pack app app.deb && passes --enable=unjudged app.deb frob_1.deb frob_2.deb
    pack app app.deb && expect 1 eltool check app.deb frob_2.deb
    says out 'add frob to Depends'
}

test_a_folder_of_packages_is_an_overlay() {
    app_and_library && library "old/$LIB/libfrob.so.1" ''
    declaring 'Package: frob|Version: 9' old debs/frob_9.deb && declaring 'Package: frob|Version: 10' frob debs/frob_10.deb
    declaring 'Depends: frob' app app.deb && passes --enable=unjudged --overlay=debs app.deb
    declaring 'Depends: frob (>= 11)' app app.deb && finds 1 'dependency-version frob' --overlay=debs app.deb
}

test_an_upgrade_removes_what_the_new_release_lacks() {
    app_and_library && library "new/$LIB/libfrob.so.2" "$(defining frob)"
    declaring 'Package: frob' frob old.deb && declaring 'Package: frob|Version: 2' new new.deb
    make_root root && cp -a app/usr root && dpkg_into root old.deb
    passes root
    finds 1 'missing-library libfrob.so.1' --overlay=new.deb root
    dpkg_into root new.deb
    assertFalse 'dpkg has removed it' "[ -e root/$LIB/libfrob.so.1 ]"
}

test_an_upgrade_may_move_a_library_to_another_package() {
    app_and_library && mkdir -p empty/usr
    declaring 'Package: zlibs' frob old.deb && declaring 'Package: zlibs|Version: 2' empty up/zlibs.deb
    declaring 'Package: frob|Replaces: zlibs' frob up/frob.deb
    make_root root && cp -a app/usr root && dpkg_into root old.deb
    passes --overlay=up root
    passes --root=root --overlay=up root
}

test_a_dependency_may_link_its_library_in_a_script() {
    app_and_library && install -D "frob/$LIB/libfrob.so.1" "blas/$LIB/blas/libfrob.so.1"
    declaring 'Depends: blas' app app.deb && declaring 'Package: blas' blas blas.deb
    finds 1 'missing-library libfrob.so.1' app.deb blas.deb
    mkdir blas/DEBIAN && dpkg-deb -f blas.deb >blas/DEBIAN/control && install /dev/stdin blas/DEBIAN/postinst <<<'#!/bin/sh'
    dpkg-deb -b blas blas.deb >/dev/null && passes app.deb blas.deb
}

test_a_newer_libc_excuses_no_other_library() {
    app_and_library && declaring 'Depends: libc6 (>= 2.99)' app app.deb
    finds 1 'missing-library libfrob.so.1' app.deb
}

test_what_an_rpm_may_require() {
    library app/usr/lib/server/m.so "$(using serve)" && mkdir -p other/usr/lib && touch other/usr/lib/x
    declaring 'Requires: /usr/sbin/server' app app.rpm && passes app.rpm
    declaring 'Requires: (server or other >= 2)' app app.rpm && passes app.rpm
    declaring 'Requires: /bin/sh' app app.rpm && finds 1 'missing-symbol serve' app.rpm
    empty_libraries app/usr/lib/server/m.so && declaring 'Requires: api >= 2' app app.rpm
    declaring 'Provides: api' other other.rpm && passes --overlay=other.rpm app.rpm
}

test_a_root_with_too_old_a_release() {
    app_and_library && declaring 'Package: frob|Version: 1.9' frob frob.deb && make_root root && dpkg_into root frob.deb
    declaring 'Depends: frob (>= 1.9~)' app app.deb && passes --root=root app.deb
    declaring 'Depends: frob (>= 1.10)' app app.deb && finds 1 'dependency-version frob' --root=root app.deb
    pack app app.deb && finds 1 'undeclared-library libfrob.so.1' --root=root app.deb
}

test_the_database_of_apk() {
    local compiler='gcc -nostdlib'
    library root/usr/lib/libfrob.so.1 "$(defining frob)" && make_root root && mkdir -p root/lib/apk/db
    printf '%s\n' P:frob V:1.2-r3 p:so:libfrob.so.1=1 F:usr/lib R:libfrob.so.1 '' >root/lib/apk/db/installed
    library app/usr/lib/libuser.so.1 "$(using frob)" root/usr/lib/libfrob.so.1
    declaring 'depend = so:libfrob.so.1' app app.apk && passes --root=root --enable=unjudged app.apk
    declaring 'depend = frob~1.2' app app.apk && passes --root=root app.apk
    declaring 'depend = frob>=1.2-r4' app app.apk && finds 1 'dependency-version frob' --root=root app.apk
    pack app app.apk && expect 1 eltool check --root=root app.apk
    says out 'add frob to depends'
}

test_a_module_finds_its_host_among_its_dependencies() {
    opening_program server/usr/sbin/server "$(defining serve)" && mkdir -p meta/usr
    library good/usr/lib/server/m.so "$(using serve)" && library bad/usr/lib/server/m.so "$(using serve newer)"
    expect 1 server/usr/sbin/server bad/usr/lib/server/m.so
    declaring 'Package: server-bin' server server-bin.deb && declaring 'Package: server|Depends: server-bin' meta server.deb
    declaring 'Depends: server' good good.deb && declaring 'Depends: server' bad bad.deb
    make_root root && dpkg_into root server-bin.deb server.deb
    passes bad.deb
    passes --root=root --enable=unjudged good.deb
    finds 1 'missing-symbol newer' --root=root bad.deb
    finds 1 'missing-symbol newer' bad.deb server.deb server-bin.deb
    pack good alone.deb && passes alone.deb server-bin.deb
}

test_the_machine_of_a_package() {
    on_x86_64 || return 0
    program native/usr/bin/app ''
    compiler=aarch64-linux-gnu-gcc library arm/usr/lib/aarch64-linux-gnu/libown.so.1 ''
    compiler=aarch64-linux-gnu-gcc program arm/usr/bin/app '' +libown.so.1
    declaring 'Architecture: arm64' arm arm.deb && passes arm.deb
    declaring 'Architecture: arm64' native bad.deb && finds 1 'wrong-machine x86-64' bad.deb
    declaring '"subdir": "linux-aarch64"' native bad.conda && finds 1 'wrong-machine x86-64' bad.conda
    declaring 'Architecture: all' native all.deb && warns 'wrong-machine x86-64' all.deb
    cp -a arm/usr/lib native/usr && narrow_library native/usr/lib32/libn.so && pack native cross.deb && passes cross.deb
    mkdir libs && cp -a arm/usr libs && rm -r libs/usr/bin && pack libs bin/libs.deb && finds 1 'wrong-machine AArch64' bin/libs.deb
    pack native tool-aarch64.tar && passes tool-aarch64.tar
    pack arm tool-x86_64.tar && expect 1 eltool check tool-x86_64.tar
    says out 'it is for another machine'
}

test_a_dependency_for_another_machine() {
    on_x86_64 || return 0
    local compiler='gcc -m32 -nostdlib'
    library frob/usr/lib/libfrob.so.1 "$(defining frob)" && declaring 'Package: frob|Architecture: i386' frob frob.deb
    library app/usr/lib/libuser.so.1 "$(using frob newer)" frob/usr/lib/libfrob.so.1
    declaring 'Depends: frob:i386' app app.deb && finds 1 'missing-symbol newer' app.deb frob.deb
}

test_a_wheel_for_plain_linux_tells_what_it_takes_from_here() {
    local wheel
    wheel=app-1-py3-none-linux_$(uname -m).whl
    library app/m.so "$(using zlibVersion)" -lz && pack app "$wheel" && passes "$wheel"
    library app/m.so "$(using sqlite3_open)" -lsqlite3 && pack app "$wheel" && warns 'undeclared-library libsqlite3.so.0' "$wheel"
    passes --root=/ --provided=libsqlite3.so.0 "$wheel"
}

test_a_control_file_as_people_write_it() {
    app_and_library && pack app plain.deb && ar x plain.deb
    with_control() { printf '%b' "$1" >control && tar -czf control.tar.gz control && rm -f p.deb && bsdtar --format=ar -cf p.deb debian-binary control.tar.gz data.tar.gz; }
    with_control 'package: app\r\nVersion: 1\r\nDEPENDS :libc6(>=2.34) ,\r\n\tLibFrob1:any ( >> 1 )|other\r\nDescription: a\r\n b\r\n'
    expect 0 dpkg-deb -f p.deb Depends
    says out 'libc6 (>= 2.34), '
    passes p.deb
    with_control 'Package: app\nDepends: libfrob1 libc6\n' && refuses "p.deb: its field Depends cannot be read: 'libfrob1 libc6' goes on" eltool check p.deb
    with_control 'Package: app\nDepends: a (>= )\n' && refuses 'field Depends' eltool check p.deb
    with_control 'Package: app\nDepends: a\ndepends: b\n' && refuses 'second value' eltool check p.deb
    expect 0 eltool symbols p.deb
    declaring '"depends": [1]' app p.conda && refuses 'field depends' eltool check p.conda
    declaring '"cpu": {' app p.npm.tgz && refuses 'package.json cannot be read: line' eltool check p.npm.tgz
}

test_a_database_is_read_once_and_only_if_needed() {
    requires strace strace true && zlib_user || return 0
    program plain/usr/bin/plain '' && declaring 'Depends: libc6' plain plain.deb && declaring 'Depends: zlib1g' app {a,b}.deb
    expect 0 strace -fo trace -e trace=openat "$PLAIN" check plain.deb
    does_not_say trace dpkg/status
    expect 0 strace -fo trace -e trace=openat "$PLAIN" check a.deb b.deb
    same 1 grep -c dpkg/status trace
}

test_sound_packages_pass_here_and_in_a_bare_root() {
    requires 'chroot or user namespaces' as_root chroot / true && zlib_user || return 0
    library app/usr/lib/app/m.so "$(using serve)" && library "app/$LIB/libown.so.1" ''
    program app/usr/bin/own '' +libown.so.1
    declaring 'Depends: zlib1g, server' app in/p.deb && declaring 'Requires: libz.so.1()(64bit), server' app in/p.rpm
    rm app/usr/bin/own && declaring '"depends": ["libzlib", "server"]' app in/p.conda
    expect 0 eltool bundle "$(realpath "$PLAIN")" --add="$(gcc -print-file-name=libarchive.so.13)" --add="$(gcc -print-file-name=libjansson.so.4)" -o bare
    cp -a in bare && mkdir -p bare/tmp
    passes in
    same '' as_root chroot bare "$(realpath "$PLAIN")" check /in
}

# ---- conda, wheels and npm ----

test_conda_packages_are_unpacked_together() {
    library low/lib/liblow.so.1 "$(defining low)" && library mid/lib/libmid.so.1 "$(using low)" +liblow.so.1 RPATH='$ORIGIN'
    program top/bin/top "$(using low)" low/lib/liblow.so.1 +libmid.so.1 RPATH='$ORIGIN/../lib'
    pack low low.conda && declaring '"depends": ["low"]' mid mid.conda
    declaring '"depends": ["mid", "low 1.*"]' top top.conda && passes --enable=unjudged top.conda mid.conda low.conda
    passes --enable=unjudged --overlay=mid.conda --overlay=low.conda top.conda
    declaring '"depends": ["mid"]' top top.conda && warns 'undeclared-library liblow.so.1' top.conda mid.conda low.conda
    mkdir -p env/conda-meta && cp -a {low,mid}/lib env
    echo '{"name": "low", "version": "1", "files": ["lib/liblow.so.1"]}' >env/conda-meta/low.json
    echo '{"name": "mid", "version": "1", "depends": ["low"], "files": ["lib/libmid.so.1"]}' >env/conda-meta/mid.json
    warns 'undeclared-library liblow.so.1' --enable=default --overlay=env top.conda
    declaring '"depends": ["low"]' top top.conda && finds 1 'undeclared-library libmid.so.1' --overlay=env top.conda
}

# module FILE SYMBOL...
module() {
    local name=${1##*/}
    library "$1" "$(defining "PyInit_${name%%.*}" && using "${@:2}")" SONAME=
}

# wheel_of FOLDER PYTHON-ABI: sets WHEEL.
wheel_of() {
    WHEEL=w-1-$2-${3:-manylinux_2_34_$(uname -m)}.whl
    pack "$1" "$WHEEL"
}

# Python's documentation has PyType_GetName as new in 3.11, and PyUnicode_AsUTF8AndSize as stable since 3.10.
test_a_wheel_is_held_to_its_pythons() {
    module new/m.abi3.so PyType_GetName && module unstable/m.abi3.so PyUnicode_AsUTF8AndSize
    wheel_of new cp38-abi3 && finds 1 'missing-symbol PyType_GetName' "$WHEEL"
    wheel_of new cp311-abi3 && passes --enable=unjudged "$WHEEL"
    wheel_of new cp310-cp310 && finds 1 'missing-symbol PyType_GetName' "$WHEEL"
    wheel_of new cp399-cp399 && passes "$WHEEL"
    wheel_of unstable cp39-abi3 && warns 'stable-abi PyUnicode_AsUTF8AndSize' "$WHEEL"
    wheel_of unstable cp310-abi3 && passes "$WHEEL"
    same 'python 3.11' bash -c "eltool requires --format=tsv --columns=kind,value new | grep ^python | tr '\t' ' '"
}

test_the_names_of_modules_for_each_python() {
    local suffix
    suffix=$(uname -m)-linux-gnu.so
    module "one/m.cpython-313-$suffix" PyLong_FromLong && module "free/m.cpython-313t-$suffix" _Py_DecRefShared
    wheel_of one cp313-abi3 && warns "module-name m.cpython-314-$suffix" "$WHEEL"
    wheel_of one cp313-cp313t && warns "module-name m.cpython-313t-$suffix" "$WHEEL"
    module short/m.cpython-313.so PyLong_FromLong && wheel_of short cp313-cp313 && warns 'module-name m.cpython-313.so' "$WHEEL"
    wheel_of free cp313-cp313t && passes "$WHEEL"
    wheel_of one py3-none any && warns 'wrong-machine any' "$WHEEL"
    library hook/m.abi3t.so "$(defining PyModExport_m && using PyLong_FromLong)" SONAME=
    wheel_of hook cp315-abi3.abi3t && passes "$WHEEL"
}

# glibc's NEWS has shm_open in libc since 2.34, and getrandom since 2.25.
test_a_symbol_without_a_version_is_held_to_the_tag() {
    local compiler='gcc -nostdlib'
    module w/m.so shm_open getrandom pthread_create && wheel_of w py3-none "manylinux_2_17_$(uname -m)"
    finds 1 'version-ceiling getrandom|version-ceiling shm_open' "$WHEEL"
    library w/m.so "$(defining PyInit_m && using shm_open)" SONAME= +librt.so.1 && pack w "$WHEEL" && passes "$WHEEL"
}

test_this_machine_s_glibc_may_be_older_than_the_target_s() {
    local compiler='gcc -nostdlib'
    library stand-in/libc.so.6 "$(defining future)" VERSIONS='GLIBC_2.99 { *; };'
    library w/m.so "$(defining PyInit_m && using future PyLong_FromLong)" SONAME= stand-in/libc.so.6
    wheel_of w py3-none "manylinux_2_99_$(uname -m)" && pack w p.{npm.tgz,conda,deb}
    passes "$WHEEL" p.{npm.tgz,conda,deb}
}

test_an_undefined_symbol_in_a_wheel_for_another_machine() {
    compiler=aarch64-linux-gnu-gcc module w/m.so helper cos puts && wheel_of w py3-none manylinux_2_28_aarch64
    finds 1 'missing-symbol helper' "$WHEEL"
}

test_a_wheel_may_count_on_a_wheel_that_it_requires() {
    local tag
    tag=1-py3-none-manylinux_2_34_$(uname -m).whl
    library base/big_base/lib/libbase.so "$(defining base)" && pack base "big_base-$tag"
    library w/ops/m.so "$(defining PyInit_m && using base)" SONAME= +libbase.so
    declaring 'Requires-Dist: Big.Base (>=1)' w "ops-$tag"
    finds 1 'allowed-libraries libbase.so|missing-library libbase.so' "ops-$tag"
    passes "ops-$tag" "big_base-$tag"
    library w/ops/m.so "$(defining PyInit_m && using base newer)" SONAME= +libbase.so RUNPATH='$ORIGIN/../big_base/lib'
    declaring 'Requires-Dist: big-base' w "ops-$tag"
    passes "ops-$tag"
    finds 1 'missing-symbol newer' "ops-$tag" "big_base-$tag"
}

test_a_baseline_pairs_vendored_libraries_whatever_their_hashes() {
    library old/libs/libx-8ec1a697.3.so.1 'int kept, lost;' && library old/m.so '' +libx-8ec1a697.3.so.1 RPATH='$ORIGIN/libs'
    library new/libs/libx-f7649000.3.so.1 'int kept;' && library new/m.so '' +libx-f7649000.3.so.1 RPATH='$ORIGIN/libs'
    finds 1 'exports lost' --baseline=old new
}

test_the_prebuilds_of_an_npm_package() {
    on_x86_64 || return 0
    local addon arm=aarch64-linux-gnu-gcc
    addon=$(defining napi_register_module_v1 && using puts)
    library p/prebuilds/linux-x64/a.node "$addon" && compiler=$arm library p/prebuilds/linux-arm64/a.node "$addon" +libstdc++.so.6
    compiler="$arm -nostdlib" library p/prebuilds/android-arm64/a.node "$addon" +liblog.so +libc.so
    pack p p.npm.tgz && passes p.npm.tgz
    same 'Android' bash -c "eltool requires --format=tsv p.npm.tgz | awk '\$2 == \"system\" { print \$3 }'"
    cp p/prebuilds/linux-{arm64,x64}/a.node && pack p p.npm.tgz && finds 1 'wrong-machine AArch64' p.npm.tgz
    library q/a.node "$addon" && declaring '"libc": ["musl"]' q q.npm.tgz && finds 1 'wrong-machine glibc' q.npm.tgz
    library q/a.node "$addon" +libvips.so RPATH='$ORIGIN/../vips-linux/lib'
    declaring '"optionalDependencies": {"@img/vips-linux": "1"}' q q.npm.tgz && passes q.npm.tgz
    declaring '"dependencies": {"other": "1"}' q q.npm.tgz && finds 1 'missing-library libvips.so' q.npm.tgz
    compiler=$arm library named/prebuilds/HID-linux-x64/a.node "$addon" && pack named named.npm.tgz
    finds 1 'wrong-machine AArch64' named.npm.tgz
    mkdir empty && pack empty empty.npm.tgz && passes empty.npm.tgz
    mkdir node && echo '{}' >node/package.json && tar -czf node-20.1.0.tgz node && passes node-20.1.0.tgz
    library q/a.node "$addon" && declaring '"cpu": ["!arm"], "os": ["!win32"]' q q.npm.tgz && passes q.npm.tgz
    declaring '"cpu": ["!x64"]' q q.npm.tgz && finds 1 'wrong-machine x86-64' q.npm.tgz
    declaring '"os": ["!linux"]' q q.npm.tgz && finds 1 'wrong-machine Linux' q.npm.tgz
}

# ---- Whole systems, and the verdicts ----

test_a_tree_with_its_own_loader_is_its_own_root() {
    zlib_user || return 0
    make_root app && pack app app.tar
    finds 1 'missing-library libz.so.1' app
    finds 1 'missing-library libz.so.1' app.tar
    tar -cf below.tar app && finds 1 'missing-library libz.so.1' below.tar
    passes app/usr
    passes --root=/ app
}

test_hygiene_is_on_request() {
    program dist/app '' +libm.so.6
    library dist/tls.so 'static __thread char t[100]; char *f(void) { return t; }' -ftls-model=initial-exec
    passes dist
    warns 'unused-library libm.so.6|static-tls tls.so' --enable=hygiene dist
    printf 'waive %s * * why\n' unused-library static-tls >policy && passes --policy=policy dist
}

# ---- requires ----

shlibdeps() (
    mkdir -p debian && printf 'Source: a\n\nPackage: a\nArchitecture: any\n' >debian/control
    dpkg-shlibdeps -O "$@" 2>/dev/null | sed 's/^shlibs:Depends=//'
)

test_depends_as_dpkg_shlibdeps_writes_it() {
    zlib_user crc32_z || return 0
    local files
    compiler='gcc -m32 -nostdlib' library narrow.so '' +libc.so.6
    for files in app/usr/bin/app 'narrow.so app/usr/bin/app' /usr/bin/gdb '/usr/bin/dpkg-deb /usr/bin/getent'; do
        # shellcheck disable=SC2086 # a list of files
        assertEquals "$files" "$(shlibdeps $files)" "$(eltool requires --format=deb $files)"
    done
}

test_depends_for_another_root() {
    app_and_library && mkdir frob/DEBIAN && make_root root
    library app/usr/bin/app "$(using frob)" +libfrob.so.1 -nostdlib
    refuses 'libfrob.so.1, which was not found' eltool requires --format=deb --root=root app
    printf '%s\n' 'Package: frob' 'Version: 3' "Architecture: $(dpkg --print-architecture)" 'Maintainer: a' 'Description: a' >frob/DEBIAN/control
    printf '%s\n' 'libfrob.so.1 frob #MINVER#' ' old@Base 1' ' frob@Base 2' ' new@Base 3' >frob/DEBIAN/symbols
    dpkg-deb -b frob frob.deb >/dev/null
    same 'frob (>= 2)' eltool requires --format=deb --root=root --overlay=frob.deb app
    dpkg_into root frob.deb
    same 'frob (>= 2)' eltool requires --format=deb --root=root app
}

test_depends_is_refused_if_the_target_is_too_old() {
    library stand-in/libc.so.6 "$(defining future)" VERSIONS='GLIBC_9.9 { *; };' -nostdlib
    library app/libuser.so "$(using future)" stand-in/libc.so.6 -nostdlib
    refuses 'needs version GLIBC_9.9' eltool requires --format=deb app
}

test_depends_has_what_a_dlopen_note_requires() {
    local wanted="{'soname':['libgone.so.1','libz.so.1'],'priority':'required'}"
    program linked '' +libz.so.1
    program app/opener "$(dlopen_note "[$wanted,{'soname':['libelf.so.1']},{'soname':['libgone.so.1']}]")"
    same "$(shlibdeps linked)" eltool requires --format=deb app
    program app/opener "$(dlopen_note "[{'soname':['libgone.so.1'],'priority':'required'}]")"
    refuses 'libgone.so.1, which was not found' eltool requires --format=deb app
    empty_libraries app/libgone.so.1
    same "$(shlibdeps app/opener)" eltool requires --format=deb app
}

test_requirements_as_elfdeps_writes_them() {
    local file
    narrow_library narrow.so && program closed '' && chmod 644 closed
    for file in /usr/bin/gdb narrow.so closed; do
        assertEquals "$file" "$(/usr/lib/rpm/elfdeps --requires $file | sort -u)" "$(eltool requires --format=rpm $file | sort)"
    done
}

. shunit2
