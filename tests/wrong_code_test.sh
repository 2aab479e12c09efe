#!/bin/bash
# What loads here, but takes the wrong code or will fail elsewhere.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"
LIBS=RUNPATH='$ORIGIN/../lib'
SYSTEM=usr/lib/$(gcc -dumpmachine)

test_a_static_cxx_runtime_takes_the_shared_runtimes_calls() {
    local source='#include <sstream>
        int text(int n) { std::ostringstream out; out << n; return out.str().size(); }'
    compiler='g++ -x c++' library dist/lib/libtext.so "$source" -static-libstdc++
    compiler=g++ program dist/bin/app 'int text(int); int main() { return text(1) - 1; }' dist/lib/libtext.so "$LIBS" -lstdc++
    expect 0 env LD_DEBUG=bindings LD_BIND_NOW=1 dist/bin/app
    assertTrue "grep -q 'binding file [^ ]*libstdc++[^ ]* .* to [^ ]*libtext.so' err"
    finds 0 'duplicate-runtime libtext.so' dist
    compiler='g++ -x c++' library dist/lib/libtext.so "$source" -static-libstdc++ -Wl,--exclude-libs,ALL
    passes dist
}

test_a_library_cannot_reach_the_shipped_copy() {
    library dist/lib/libz.so.1 "$(defining zlibVersion)"
    library dist/lib/libouter.so.1 "$(using zlibVersion)" dist/lib/libz.so.1
    program dist/bin/app '' dist/lib/libouter.so.1 "$LIBS"
    expect 0 ldd dist/bin/app
    does_not_say out lib/libz.so.1
    finds 0 'unused-copy libz.so.1' dist
    program dist/bin/app '' dist/lib/libouter.so.1 RPATH='$ORIGIN/../lib'
    passes dist
}

test_a_lost_library_and_the_systems_copy_are_both_named() {
    library dist/lib/libz.so.1 "$(defining zlibVersion zlibNewer)" && empty_libraries dist/lib/libother.so.1
    program dist/bin/app "$(using zlibNewer)" dist/lib/libz.so.1 "$LIBS"
    passes dist
    rm dist/lib/libz.so.1
    expect 127 dist/bin/app
    expect 1 eltool check dist
    says out 'dist/lib/libz.so.1 is not there'
    says out "$(gcc -dumpmachine)/libz.so.1"
}

test_the_systems_copy_stands_in_for_a_dangling_link() {
    library dist/lib/libz.so.1.9 "$(defining Newer)" SONAME=libz.so.1 && ln -s libz.so.1.9 dist/lib/libz.so.1
    program dist/bin/app "$(using Newer)" dist/lib/libz.so.1 "$LIBS" && rm dist/lib/libz.so.1.9
    expect 127 dist/bin/app
    expect 1 eltool check dist
    says out 'dist/lib/libz.so.1 is not there'
    says out "$(gcc -dumpmachine)/libz.so.1"
}

test_the_graphics_driver_gets_a_shipped_library() {
    make_root r
    library "r/$SYSTEM/libwire.so.0" "$(defining old new)"
    library "r/$SYSTEM/libEGL_vendor.so.0" "$(using new)" +libwire.so.0
    library "r/$SYSTEM/libEGL.so.1" "$(calling_dlopen start libEGL_vendor.so.0)"
    program r/opt/app 'int start(void); int main(void) { return start(); }' "r/$SYSTEM/libEGL.so.1" +libwire.so.0 RUNPATH=/opt/lib
    install -D -t r/opt/lib "r/$SYSTEM/libwire.so.0"
    expect 0 as_root chroot r /opt/app
    passes --root=r r/opt
    library r/opt/lib/libwire.so.0 "$(defining old)"
    expect 1 as_root chroot r /opt/app
    finds 0 'graphics-driver libwire.so.0' --root=r r/opt
}

test_a_private_version_binds_shipped_and_system_libraries() {
    local folder
    make_root r
    for folder in "r/$SYSTEM" r/opt/lib; do
        library "$folder/libCore.so.5" "$(defining inner)" 'VERSIONS=Kit_5_PRIVATE_API { *; };'
        library "$folder/libPort.so.5" "$(using inner)" "$folder/libCore.so.5"
    done
    program r/opt/app '' +libCore.so.5 +libPort.so.5 RUNPATH=/opt/lib
    passes --root=r r/opt
    rm r/opt/lib/libPort.so.5
    finds 0 'private-version libPort.so.5' --root=r r/opt
    rm r/opt/lib/libCore.so.5
    passes --root=r r/opt
}

test_a_static_program_opens_name_service_modules() {
    program plain '' -static
    program asks '#include <pwd.h>
        int main(void) { return !getpwnam("root"); }' -static 2>log
    says log 'requires at runtime the shared libraries'
    passes plain
    finds 0 'static-nss NSS' asks
    mkdir scratch && cp asks scratch
    passes --root=scratch scratch
}

test_a_program_in_any_folder_has_lost_its_mode() {
    program dist/app '' && program dist/x64/helper '' && program dist/tests/sample ''
    chmod 644 dist/tests/sample
    passes dist
    chmod 644 dist/x64/helper
    expect 126 dist/x64/helper
    finds 0 'unrunnable helper' dist
}

test_a_dangling_link_to_a_library_that_is_opened_by_name() {
    program dist/bin/app "$(calling_dlopen main libcodec.so.1)" "$LIBS"
    library dist/lib/libcodec.so.1.2 '' SONAME=libcodec.so.1 && ln -s libcodec.so.1.2 dist/lib/libcodec.so.1
    expect 0 dist/bin/app
    passes dist
    rm dist/lib/libcodec.so.1.2
    expect 1 dist/bin/app
    finds 0 'runtime-library libcodec.so.1' dist
}

. shunit2
