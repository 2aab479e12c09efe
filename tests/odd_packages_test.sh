#!/bin/bash
# Packages and images that are unusual, or damaged where a reader could take that for their end.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"
HERE=RUNPATH='$ORIGIN'

# variable PATH NAME: a library that defines only that.
variable() {
    library "$1" "int $2;" -nostdlib
}

# unfinished_tar FOLDER MEMBER...: without the two blocks of zeros, on standard output.
unfinished_tar() {
    tar -b1 -C "$1" -c "${@:2}" | head -c -1024
}

# root/ with /usr/bin/app, which needs libx.so.1, and a stand-in for env.
system() {
    make_root root
    variable root/usr/lib/libx.so.1 x
    program root/usr/bin/app "$(using x)" root/usr/lib/libx.so.1
    program root/usr/bin/env @runs.c
}

image() {
    rm -rf image && pack root base.tar && oci_layout image "$1" base.tar
}

# add_image PLATFORM SYMBOL: to image/, with one library that defines SYMBOL.
add_image() {
    variable layer/x.so "$2" && pack layer layer.tar && platform=$1 oci_layout image '' layer.tar
}

edit_index() {
    jq "$@" image/index.json >edited && mv edited image/index.json
}

test_a_zeroed_header_is_not_the_end() {
    local file
    variable tree/a.so a && variable tree/b.so b && variable tree/c.so c
    tar -C tree -cf p.tar a.so b.so c.so
    same 'a|b|c' rows name symbols --defined p.tar
    dd if=/dev/zero of=p.tar bs=512 count=1 seek=$(($(unfinished_tar tree a.so | wc -c) / 512)) conv=notrunc status=none
    gzip -k p.tar && oci_layout image '' p.tar.gz
    for file in p.tar p.tar.gz image; do
        refuses $file eltool check $file
        refuses $file eltool symbols $file
        same '' cat out
    done
}

test_more_zeros_after_the_end_are_no_damage() {
    variable tree/a.so a
    tar -b 2048 -C tree -cf p.tar a.so && gzip -k p.tar
    same a rows name symbols --defined p.tar
    same a rows name symbols --defined p.tar.gz
}

# A sound stream may hold a tar that was cut before it was compressed.
test_a_compressed_tar_without_its_end_mark() {
    local file
    variable tree/a.so a
    for file in p.tar.{gz,xz,zst,bz2}; do
        unfinished_tar tree a.so | compress_to "$file"
        refuses "$file" eltool check "$file"
    done
}

# What is left ends in a sound directory, which is that of the inner zip.
test_a_zip_that_is_cut_after_a_zip_within() {
    local start
    variable inner/a.so a && pack inner tree/inner.zip && variable tree/z.so z
    (cd tree && zip -q0X ../whole.zip inner.zip z.so)
    same z rows name symbols --defined whole.zip
    start=$((30 + $(read_integer whole.zip 26 2) + $(read_integer whole.zip 28 2)))
    head -c $((start + $(stat -c %s tree/inner.zip))) whole.zip >cut.zip
    expect 0 cmp -i $start:0 cut.zip tree/inner.zip
    refuses cut.zip eltool check cut.zip
    refuses cut.zip eltool symbols cut.zip
    same '' cat out
}

test_platlib_and_purelib_lie_at_the_top() {
    local scheme wheel
    wheel=demo-1-cp311-abi3-linux_$(uname -m).whl
    for scheme in platlib purelib data; do
        rm -rf tree && variable tree/demo.libs/libx.so.1 x
        library tree/demo-1.data/$scheme/demo/core.so "$(defining PyInit_core && using x)" SONAME= \
            tree/demo.libs/libx.so.1 RUNPATH='$ORIGIN/../demo.libs'
        pack tree "$wheel"
        if [ $scheme = data ]; then finds 1 'missing-library libx.so.1' "$wheel"; else passes "$wheel"; fi
    done
}

test_platlib_joins_a_folder_of_the_top() {
    local wheel
    wheel=demo-1-cp311-abi3-linux_$(uname -m).whl
    variable tree/demo-1.data/platlib/demo/libx.so.1 x
    library tree/demo/core.so "$(defining PyInit_core && using x)" SONAME= +libx.so.1 "$HERE"
    pack tree "$wheel" p.zip
    passes "$wheel"
    finds 1 'missing-library libx.so.1' p.zip
}

test_a_pure_wheel() {
    mkdir -p tree/demo && touch tree/demo/__init__.py
    pack tree dist/demo-1-py3-none-any.whl p.zip
    passes dist/demo-1-py3-none-any.whl
    passes dist
    refuses 'no ELF' eltool check p.zip
}

test_an_unknown_tag_is_a_warning() {
    local tag wheel
    library tree/core.so "$(defining PyInit_core)" SONAME= -nostdlib
    for tag in {manylinux2099,musllinux_9_9}_"$(uname -m)"; do
        wheel=demo-1-cp311-abi3-$tag.whl && pack tree "$wheel"
        finds 0 "wrong-machine $tag" "$wheel"
        expect 1 eltool check --fail-on=warning "$wheel"
    done
}

test_a_bpf_object_is_data_to_a_wheel() {
    local wheel
    wheel=demo-1-cp311-abi3-manylinux2014_$(uname -m).whl
    library tree/core.so "$(defining PyInit_core)" SONAME= -nostdlib
    requires "clang's BPF target" clang --target=bpf -c -x c /dev/null -o tree/probe.bpf.o || return 0
    pack tree "$wheel"
    passes "$wheel"
}

# That is how a Dockerfile clears the entry point of its base.
test_an_entrypoint_of_one_empty_word() {
    system
    image 'Entrypoint: [""], Cmd: ["app"]' && passes image
    image 'Entrypoint: [""], Cmd: ["absent"]' && finds 1 'entry-point absent' image
    image 'Entrypoint: [""]' && passes image
}

test_a_relative_library_path_starts_at_the_working_folder() {
    system && mkdir -p root/srv/libs && mv root/usr/lib/libx.so.1 root/srv/libs
    image 'Cmd: ["app"], Env: ["LD_LIBRARY_PATH=libs"], WorkingDir: "/srv"' && passes image
    image 'Cmd: ["app"], Env: ["LD_LIBRARY_PATH=."], WorkingDir: "/srv/libs"' && passes image
    image 'Cmd: ["app"], Env: ["LD_LIBRARY_PATH=/absent:"], WorkingDir: "/srv/libs"' && passes image
    image 'Cmd: ["app"], Env: ["LD_LIBRARY_PATH=srv/libs"]' && passes image
    image 'Cmd: ["app"], Env: ["LD_LIBRARY_PATH=libs"]' && finds 1 'missing-library libx.so.1' image
    image 'Cmd: ["app"], Env: ["LD_LIBRARY_PATH=srv/libs"], WorkingDir: "/usr"' &&
        finds 1 'missing-library libx.so.1' image
}

test_a_command_through_env() {
    system
    image 'Cmd: ["env", "app"]' && passes image
    image 'Cmd: ["/usr/bin/env", "NAME=value", "app"]' && passes image
    image 'Cmd: ["env"]' && passes image
    image 'Cmd: ["env", "absent"]' && finds 1 'entry-point absent' image
    image 'Entrypoint: ["/usr/bin/env"], Cmd: ["absent"]' && finds 1 'entry-point absent' image
}

# The specification of the index: a mediaType that is unknown must not generate an error.
test_an_entry_of_a_foreign_type_is_passed_over() {
    add_image linux/amd64 x
    echo 'not JSON' | blob image other | jq '.mediaType = "application/vnd.example.signature"' >entry
    edit_index --slurpfile entry entry '.manifests = $entry + .manifests'
    same x rows name symbols --defined image
    rm "image/blobs/sha256/$(jq -r '.digest[7:]' entry)"
    same x rows name symbols --defined image
}

test_a_variant_that_only_the_descriptor_has() {
    add_image linux/arm six && add_image linux/arm seven
    edit_index '.manifests[].platform = {os: "linux", architecture: "arm"} |
        .manifests[0].platform.variant = "v6" | .manifests[1].platform.variant = "v7"'
    same six rows name symbols --defined --platform=linux/arm/v6 image
    same seven rows name symbols --defined --platform=linux/arm/v7 image
    refuses linux/arm/v7 eltool symbols image
}

test_an_exact_platform_wins_over_its_variants() {
    add_image linux/amd64/v3 newer && add_image linux/amd64 plain && add_image linux/amd64/v2 new
    same plain rows name symbols --defined --platform=linux/amd64 image
    same newer rows name symbols --defined --platform=linux/amd64/v3 image
    refuses linux/amd eltool symbols --platform=linux/amd image
}

# umoci has written such layers, and container runtimes take them.
test_a_compressed_layer_without_padding() {
    local file
    variable tree/a.so a && printf odd >tree/last
    unfinished_tar tree a.so last >unmarked.tar
    head -c -509 unmarked.tar >unpadded.tar
    for file in unmarked unpadded; do gzip $file.tar && oci_layout $file '' $file.tar.gz; done
    same a rows name symbols --defined unmarked
    same a rows name symbols --defined unpadded
}

test_padding_does_not_make_up_for_lost_data() {
    variable tree/a.so a && printf odd >tree/last
    unfinished_tar tree a.so last | head -c -510 | compress_to cut.tar.gz
    oci_layout image '' cut.tar.gz
    refuses 'cut short' eltool symbols image
}

test_requires_counts_a_shipped_link() {
    local operand
    library tree/libx-1.2.so '' -nostdlib SONAME= && ln -s libx-1.2.so tree/libx.so.1
    ln -s absent tree/libgone.so.1
    library tree/libuser.so '' -nostdlib +libx.so.1 +libgone.so.1 +liby.so.1 RUNPATH="\$ORIGIN"
    pack tree p.tar.gz p.deb
    for operand in tree p.tar.gz p.deb; do
        expect 0 eltool requires --format=tsv --columns=kind,value $operand
        same 'libgone.so.1|liby.so.1' sed -n 's/^library\t//p' out
    done
}

test_addons_for_other_machines_and_for_musl() {
    local source prebuilds=tree/package/prebuilds
    source=$(defining napi_register_module_v1 && using napi_create_object malloc)
    library $prebuilds/native/addon.node "$source" SONAME=
    compiler=$(for_machine aarch64-linux-gnu) library $prebuilds/linux-arm64/addon.node "$source" SONAME= \
        +libstdc++.so.6 +libgcc_s.so.1 +libm.so.6 +libc.so.6
    compiler=musl-gcc library $prebuilds/linuxmusl/addon.node "$source" SONAME= -nostdlib \
        +libstdc++.so.6 +libgcc_s.so.1 "+libc.musl-$(uname -m).so.1"
    echo '{"name": "demo", "version": "1.0.0"}' >tree/package/package.json
    pack tree demo-1.0.0.tgz
    passes demo-1.0.0.tgz
    compiler=$(for_machine aarch64-linux-gnu) library $prebuilds/linux-arm64/addon.node "$source" SONAME= \
        +libvips.so.42 +libc.so.6
    pack tree demo-1.0.0.tgz
    finds 1 'missing-library libvips.so.42' demo-1.0.0.tgz
}

test_a_module_for_another_release_of_lua() {
    local source
    source=$(defining luaopen_lfs && using lua_pushstring lua_setfenv)
    opening_program tree/usr/bin/lua5.4 "$(defining lua_newstate lua_pushstring)"
    library tree/usr/lib/liblua5.1-lfs.so.0 "$source"
    library tree/usr/lib/lua/5.1/lfs.so "$source" SONAME=
    passes tree
    library tree/usr/lib/lua/5.4/lfs.so "$source" SONAME=
    expect 1 tree/usr/bin/lua5.4 tree/usr/lib/lua/5.4/lfs.so
    same 'tree/usr/lib/lua/5.4/lfs.so lua_setfenv' exits 1 rows file,subject check tree
}

. shunit2
