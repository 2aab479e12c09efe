#!/bin/bash
# What is installed and shipped. .ci/installations builds and runs each of those.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

make_in() {
    expect 0 env -u MAKEFLAGS make -s -C "$1" -o all -o "$PLAIN" BUILD="${PLAIN%/*}" "${@:2}"
}

test_uninstall_removes_what_install_made() {
    local file
    install -D /dev/null 'a stage/usr/bin/other'
    make_in "$TOP" install DESTDIR="$PWD/a stage" PREFIX=/usr
    for file in bin/eltool lib/libeltool.{a,so,so.1} lib/pkgconfig/eltool.pc include/eltool{,_exec}.h \
        share/man/{man1/eltool.1,man3/libeltool.3,man5/eltool-policy.5,man7/eltool-loader.7} \
        share/bash-completion/completions/eltool share/zsh/site-functions/_eltool; do
        assertTrue "$file" "[ -s 'a stage/usr/$file' ]"
    done
    PKG_CONFIG_PATH='a stage/usr/lib/pkgconfig' same /usr/lib pkg-config --variable=libdir eltool
    make_in "$TOP" uninstall DESTDIR="$PWD/a stage" PREFIX=/usr
    same 'a stage/usr/bin/other' find 'a stage' ! -type d
}

test_the_example_builds_against_an_installation() {
    make_in "$TOP" install PREFIX="$PWD/prefix"
    example_of prefix/share/man/man3/libeltool.3 >example.c
    local flags
    read -ra flags < <(PKG_CONFIG_PATH=prefix/lib/pkgconfig pkg-config --cflags --libs eltool)
    expect 0 cc -o shared example.c "${flags[@]}"
    LD_LIBRARY_PATH=prefix/lib expect 0 ./shared /bin/true
    says out 'libc.so.6 => '
    read -ra flags < <(PKG_CONFIG_PATH=prefix/lib/pkgconfig pkg-config --static --cflags --libs eltool)
    expect 0 cc -o static example.c -Wl,-Bstatic "${flags[@]}" -Wl,-Bdynamic
    rm -r prefix
    expect 0 ./static /bin/true
    says out 'libc.so.6 => '
}

test_the_tarball_makes_itself_again() {
    make_in "$TOP" dist BUILD="$PWD/first"
    (umask 077 && tar xf first/*.tar.gz --no-same-permissions)
    make_in eltool-* dist BUILD="$PWD/second"
    expect 0 cmp first/*.tar.gz second/*.tar.gz
}

test_tab_completes_in_bash_and_zsh() {
    requires zsh command -v zsh || return 0
    local shell pair
    mkdir image
    touch libsome.so
    for shell in bash zsh; do
        for pair in 'cud cuda-table' 'needed+--expl needed+--explain' 'load+--cop load+--copies' \
            'check+--format=sa check+--format=sarif' 'needed+--format+j needed+--format+json' \
            'needed+--columns=name,fou needed+--columns=name,found_by' 'symbols+--color=n symbols+--color=never' \
            'check+--enable=harde check+--enable=hardening' 'needed+--root=im needed+--root=image' \
            'symbols+--defined+libs symbols+--defined+libsome.so'; do
            : >completed
            timeout 60 zsh "$FIXTURES/press_tab.zsh" $shell "$TOP/cmd/completions" "eltool $(tr + ' ' <<<"${pair% *}")" >out
            assertEquals $shell "eltool $(tr + ' ' <<<"${pair#* }")" "$(sed 's|[,/=]$||' out)"
        done
    done
}

. shunit2
