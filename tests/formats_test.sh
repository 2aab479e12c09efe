#!/bin/bash
# Nothing passes unread, nothing sound is refused, and files lie where their installers put them.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

LOST='missing-library libabsent.so.1'

# A program that does not start.
lost() {
    program "$1" '' +libabsent.so.1
}

# app FILE LIBRARY [WORD...]: a program that needs a library, which is built too.
app() {
    library "$2" "$(defining frob)" && program "$1" "$(using frob)" "$2" "${@:3}"
}

# zero_page FILE: a page of zeros over the first ELF header in the file.
zero_page() {
    dd if=/dev/zero of="$1" bs=4096 count=1 conv=notrunc oflag=seek_bytes status=none \
        seek=$(($(grep -abo -m1 $'\177ELF' "$1" | head -n 1 | cut -d: -f1) + ${2:-0}))
}

# hiding SONAME COMMAND...: with that library out of the way.
hiding() {
    mkdir -p hidden && : >"hidden/$1"
    LD_LIBRARY_PATH=$PWD/hidden "${@:2}"
    rm "hidden/$1"
}

# ---- AppImages, snaps and gems ----

test_each_compression_of_squashfs() {
    local kind
    lost tree/usr/bin/app && ln -s usr/bin/app tree/AppRun && ln tree/usr/bin/app tree/twin
    library tree/big.so 'char bytes[400000] = {1}; int x;' && truncate -s 1M tree/big.so
    for kind in gzip xz lzo lz4 zstd; do
        squashing="-comp $kind" pack tree $kind.{AppImage,snap,squashfs}
        finds 1 "$LOST|$LOST" $kind.AppImage
        same 'bytes|x' rows name symbols --defined $kind.snap/big.so
        same "$(rows name symbols tree/AppRun)" rows name symbols $kind.squashfs/AppRun
    done
}

test_an_appimage_without_its_mark_or_its_end() {
    lost tree/AppRun && pack tree p.AppImage
    cp p.AppImage wiped && overwrite wiped 8 3 0 && finds 1 "$LOST" wiped
    head -c -4000 p.AppImage >cut.AppImage && refuses damaged eltool check cut.AppImage
    program other '' && overwrite other 8 3 0x024941 && cat /bin/true >>other && refuses appimage-extract eltool check other
    program runtime '' && overwrite runtime 8 3 0x024941 && passes runtime
    hiding libsquashfs.so.1 refuses 'needs libsquashfs.so.1' eltool check p.AppImage
}

test_the_command_of_an_appimage_or_snap() {
    program tree/bin/app '' && install -m 644 tree/bin/app tree/AppRun && pack tree p.AppImage
    finds 1 'entry-point AppRun|unrunnable AppRun' p.AppImage
    rm tree/AppRun && printf '#!/bin/sh\r\n' | install /dev/stdin tree/AppRun && pack tree p.AppImage && finds 1 'entry-point AppRun' p.AppImage
    declares=$'apps:\n  a:\n    command: bin/app --now\n  b:\n    command: $SNAP/bin/gone' pack tree p.snap
    finds 1 'entry-point bin/gone' p.snap
    lost runtime && rm tree/AppRun && ln -s bin/app tree/AppRun && squash tree payload && cat runtime payload >p.AppImage
    finds 1 "$LOST" p.AppImage
}

test_the_machine_of_a_snap_or_gem() {
    on_x86_64 || return 0
    compiler=aarch64-linux-gnu-gcc library arm/lib/x.so '' +libc.so.6 +libz.so.1 && library native/lib/x.so ''
    declares=$'architectures:\n- arm64' pack arm arm.snap && declares='platform: aarch64-linux' pack arm arm.gem
    pack arm tool-aarch64.AppImage && passes arm.snap arm.gem tool-aarch64.AppImage
    declares='architectures: [arm64]' pack native bad.snap && declares='platform: aarch64-linux' pack native bad.gem
    finds 0 'wrong-machine x86-64|wrong-machine x86-64' bad.snap bad.gem
    mkdir -p jar/linux && cp -r arm/lib jar/linux/aarch64 && pack jar p.jar && passes p.jar
}

test_a_snap_leaves_libraries_to_its_base() {
    lost tree/bin/app && make_root root
    pack tree p.gem p.snap && finds 1 "$LOST|$LOST" p.gem p.snap
    declares='base: core22' pack tree p.snap && passes p.snap
    finds 1 'unjudged libabsent.so.1' --enable=unjudged p.snap
    pack root core.snap && finds 1 "$LOST" --root=core.snap p.snap
    declares=$'base: core22\nplugs:\n  gnome:\n    interface: content' pack tree p.snap && passes --root=root p.snap
}

# ---- What a folder yields ----

test_the_packages_and_archives_of_a_folder() {
    lost tree/opt/app && program dist/tool '' && echo text | gzip >dist/notes.gz
    pack tree dist/p.{tar.gz,zip,apk} dist/deep/q.{whl,deb,rpm,conda,AppImage,tar} store/r.{whl,tar}
    ln -s ../../store/r.whl dist/deep && ln -s ../store/r.tar dist/plain && ln -s p.zip dist/twice.zip
    same "$(printf 'dist/%s/opt/app\n' deep/q.{AppImage,conda,deb,rpm,whl} deep/r.whl p.{apk,tar.gz,zip} plain)" \
        exits 1 rows file check dist
    : >dist/empty.tar.gz && refuses empty.tar.gz eltool check dist
    head -c 300 store/r.whl >dist/deep/cut.whl && refuses cut.whl eltool check dist
}

test_an_image_directly_in_a_folder() {
    make_root root && lost root/app && pack root 1.tar && oci_layout dist/layout '' 1.tar && docker_save dist/saved '' 1.tar
    same 'dist/layout/app|dist/saved/app' exits 1 rows file check dist
}

test_packages_in_a_system_or_environment_are_data() {
    lost tree/opt/app && make_root dist/root && mkdir -p dist/{conda/conda-meta,venv} && touch dist/venv/pyvenv.cfg
    pack tree dist/root/var/cache/p.deb dist/conda/pkgs/p.conda dist/venv/p.whl
    passes dist/root
    passes --root=dist/root dist/root
    passes dist
}

test_a_file_that_is_only_named_as_a_library() {
    local wheel module
    wheel=w-1-cp311-cp311-linux_$(uname -m).whl module=m.cpython-311-$(uname -m)-linux-gnu.so
    program dist/app '' && mkdir dist/{win32-x64,darwin} && echo 'INPUT(-lz)' >dist/libscript.so
    echo MZ >dist/win32-x64/a.node && printf '\xcf\xfa\xed\xfe' | tee dist/darwin/libx.so >dist/a.darwin-arm64.node
    passes dist
    : >dist/empty.so && cp dist/win32-x64/a.node dist/darwin
    finds 0 'not-elf a.node|not-elf empty.so' dist
    mkdir mac && cp -a dist mac && finds 0 'not-elf a.node|not-elf empty.so' mac/dist
    mkdir w && cp dist/darwin/libx.so "w/$module" && pack w "$wheel" && finds 1 "not-elf $module" "$wheel"
    mv "w/$module" w/m.so && pack w w-1-cp311-cp311-macosx_11_0_arm64.whl && passes w-*macosx*.whl
    program used/app '' +libx.so RUNPATH='$ORIGIN' && : >used/libx.so && finds 1 'bad-library libx.so' used
}

# ---- Archives in a row ----

test_an_archive_that_goes_on() {
    local first second
    program first/early '' && lost second/init
    pack first 1.{cpio,cpio.{gz,zst,bz2,lz4,lzma},tar} && lz4 -ql <1.cpio >kernel.lz4 && pack second 2.{cpio,cpio.gz,cpio.zst,cpio.xz,cpio.lz4,tar,zip}
    for second in 2.cpio* 2.tar; do
        cat 1.cpio "$second" >plain && finds 1 "$LOST" plain
        { cat 1.cpio.gz && head -c 100 /dev/zero && cat "$second"; } >packed && finds 1 "$LOST" packed
    done
    for first in 1.cpio.{zst,bz2,lz4,lzma} kernel.lz4; do
        cat "$first" 2.cpio.gz >packed && finds 1 "$LOST" packed
        { cat "$first" && head -c 512 /dev/zero; } >padded && passes padded
    done
    { cat 1.cpio && head -c 20 /dev/zero && tail -c +21 2.cpio.zst; } >spoilt && refuses damaged eltool check spoilt
    cat 1.tar 2.tar | xz >within && finds 1 "$LOST" within
    cat 1.cpio 2.zip >mixed && refuses 'another kind' eltool check mixed
    { cat 1.cpio && echo '#BOOTCONFIG'; } >configured && passes configured
}

test_an_end_at_any_place_in_the_stream() {
    local size
    lost second/init && pack second 2.cpio && mkdir first
    for size in $(seq 261760 4 261960); do
        truncate -s "$size" first/filler && bsdtar -b1 --format=newc -C first -cf - filler | cat - 2.cpio | gzip -1 >initramfs
        finds 1 "$LOST" initramfs
    done
}

# ---- Damage ----

test_a_page_of_zeros_is_seen_in_each_format() {
    local file
    make_root root && lost tree/opt/app && cp -a tree/opt root && pack root 1.tar
    docker_save new.tar '' 1.tar && old_docker_save old.tar '' 1.tar && oci_layout layout '' 1.tar
    rpm_payload=w.ufdio pack tree p.rpm && shorten_payload p.rpm >short.rpm
    (cd tree && find opt | cpio --quiet -o -H crc) >p.cpio
    mkdir -p deb/DEBIAN && cp -a tree/opt deb && (cd deb && md5sum opt/app >DEBIAN/md5sums)
    printf '%s\n' 'Package: p' 'Version: 1' 'Architecture: all' 'Maintainer: a' 'Description: a' >deb/DEBIAN/control
    dpkg-deb -Znone -b deb p.deb >/dev/null
    for file in new.tar old.tar layout p.rpm short.rpm p.cpio p.deb; do
        expect 1 eltool check $file
        if [ -d $file ]; then zero_page "layout/blobs/sha256/$(digest 1.tar)"; else zero_page $file; fi
        refuses damaged eltool check $file
    done
    refuses 'digest of' eltool bundle --root=new.tar new.tar/opt/app -o out.tar
    pack tree p.tar && zero_page p.tar -512 && refuses damaged eltool check p.tar
}

test_a_layer_in_zstd_without_a_checksum() {
    head -c 100000 /dev/urandom >noise && tar -c noise | zstd -q --no-check >1.tar.zst && oci_layout image '' 1.tar.zst
    passes image
    flip "image/blobs/sha256/$(digest 1.tar.zst)" 50000 && refuses 'digest of' eltool check image
}

test_a_layer_that_has_lost_its_end() {
    lost tree/app && pack tree 1.tar && old_docker_save saved.tar '' 1.tar && mkdir saved && tar -C saved -xf saved.tar
    truncate -s 0 saved/*/layer.tar && pack saved saved.tar && refuses 'digest of' eltool check saved.tar
    head -c 512 1.tar | gzip >1.tar.gz && cp 1.tar.gz cut && tail -c +513 1.tar | gzip >>1.tar.gz && oci_layout image '' 1.tar.gz
    truncate -r 1.tar.gz cut && cp cut "image/blobs/sha256/$(digest 1.tar.gz)" && refuses 'digest of' eltool check image
}

test_a_name_in_the_payload_of_an_rpm() {
    lost tree/marker && rpm_payload=w.ufdio pack tree p.rpm
    sed -i 's|\./marker|./marked|' p.rpm && refuses 'digest of its payload' eltool check p.rpm
}

test_gzip_is_tested_with_either_library() {
    local file
    lost tree/opt/app && pack tree p.{tar.gz,rpm,apk}
    for file in p.*; do
        hiding libisal.so.2 expect 1 eltool check "$file"
        flip "$file" $(($(stat -c %s "$file") - 6))
        refuses 'gzip checksum' eltool check "$file"
        hiding libisal.so.2 refuses 'gzip checksum' eltool check "$file"
    done
}

test_the_header_of_an_rpm_and_the_documents_of_an_image() {
    program tree/app '' && declares='Requires: marker' pack tree p.rpm && pack tree 1.tar
    sed -i s/marker/marked/ p.rpm
    assertFalse 'rpm refuses it' 'rpm -qp p.rpm 2>/dev/null'
    refuses 'digest of its header' eltool check p.rpm
    oci_layout image 'Cmd: ["/absent"]' 1.tar && sed -i 's/absent/absend/' image/blobs/sha256/* && refuses 'digest of' eltool check image
    mkdir saved && old_docker_save saved.tar '' 1.tar 1.tar && tar -C saved -xf saved.tar
    jq '.[0].Layers |= .[:1]' saved/manifest.json >list && mv list saved/manifest.json && pack saved saved.tar
    refuses 'lists 1 layers, and its configuration 2' eltool check saved.tar
}

test_only_damage_is_called_damage() {
    local pair
    program app '' && zip -qP secret locked.zip app && bsdtar --format=7zip -cf app.7z app && bsdtar --format=iso9660 -cf app.iso app
    tar -c app | zstd -q --long=31 >long.tar.zst
    zip -q method.zip app && overwrite method.zip 8 2 9
    overwrite method.zip $(($(grep -abo $'PK\1\2' method.zip | cut -d: -f1) + 10)) 2 9
    for pair in locked.zip:password app.7z:7z app.iso:ISO long.tar.zst:--long=27 method.zip:'cannot read'; do
        refuses "${pair#*:}" eltool check "${pair%:*}"
        says err 'unpack it'
        does_not_say err damaged
    done
}

# ---- Sound files ----

test_a_deb_that_ar_has_put_together() {
    lost tree/opt/app && pack tree first.deb && ar x first.deb && ar -qcD p.deb debian-binary control.tar.* data.tar.*
    expect 0 dpkg-deb -c p.deb
    finds 1 "$LOST" p.deb
    tar_of tree --format=pax | gzip >data.tar.gz && ar -qcD pax.deb debian-binary control.tar.* data.tar.gz
    refuses 'dpkg refuses' eltool check pax.deb
}

test_a_plain_layer_without_its_padding() {
    echo text >note && tar -b1 -c note | head -c 517 >1.tar && old_docker_save image.tar '' 1.tar
    passes image.tar
}

test_the_programs_of_klibc_are_not_judged() {
    program tree/lib/klibc-a.so '' -static && program tree/bin/app '' -Wl,--dynamic-linker=/lib/klibc-a.so
    finds 1 'unjudged klibc' --enable=unjudged tree
}

test_the_short_payload_of_an_rpm() {
    app tree/opt/bin/app tree/opt/lib/libfrob.so.1 RUNPATH='$ORIGIN/../link' && ln -s lib tree/opt/link
    ln tree/opt/lib/libfrob.so.1 tree/opt/lib/twin.so && echo odd >tree/opt/a && : >tree/opt/empty
    rpm_payload=w.ufdio pack tree p.rpm && shorten_payload p.rpm >short.rpm
    mkdir real && rpm2archive -n - <short.rpm | tar -C real -x
    expect 0 diff -r tree real
    passes short.rpm
    same 'short.rpm/opt/lib/libfrob.so.1 frob|short.rpm/opt/lib/twin.so frob' rows file,name symbols --defined short.rpm/opt/lib
    head -c -200 short.rpm >cut.rpm && refuses damaged eltool check cut.rpm
}

test_capabilities_in_an_rpm() {
    app tree/opt/bin/app tree/opt/lib/libfrob.so.1 RUNPATH='$ORIGIN/../lib'
    pack tree p.rpm && passes p.rpm
    rpm_files=$'/opt/lib\n%caps(cap_net_raw=ep) /opt/bin/app' pack tree p.rpm
    finds 1 'missing-library libfrob.so.1' p.rpm
}

test_a_sparse_member_that_ends_in_a_hole() {
    lost tree/app && truncate -s 1M tree/{app,lastlog}
    tar_of tree --sparse >gnu.tar && bsdtar -C tree -czf bsd.tar.gz .
    finds 1 "$LOST|$LOST" gnu.tar bsd.tar.gz
}

test_a_zip_with_a_long_comment() {
    lost tree/app && pack tree p.zip
    overwrite p.zip $(($(stat -c %s p.zip) - 2)) 2 60000 && yes | head -c 60000 >>p.zip
    expect 0 bash -c 'python3 -m zipfile -t p.zip'
    finds 1 "$LOST" p.zip
}

test_a_zip_that_python_runs() {
    lost tree/app && mkdir dist && touch tree/__main__.py && python3 -m zipapp -p /usr/bin/python3 -o dist/tool tree
    finds 1 "$LOST" dist
}

test_images_as_other_tools_write_them() {
    make_root root && lost root/app && pack root 1.tar
    oci_layout layout 'Labels: {a: "\u0000"}' 1.tar && pack layout layout.zip && finds 1 "$LOST" layout.zip
    mkdir -p saved/parts && cp 1.tar saved/parts/base && configuration "Labels: {a: \"$(printf %0600d 0)\"}" 1.tar >saved/parts/settings
    echo '[{"Config": "parts/settings", "Layers": ["parts/base"]}]' >saved/manifest.json
    pack saved saved.tar saved.tar.gz && finds 1 "$LOST|$LOST" saved.tar saved.tar.gz
}

test_the_platform_of_an_index_counts() {
    on_x86_64 || return 0
    make_root root && program root/app '' && pack root 1.tar
    oci_layout image 'Cmd: ["/app"]' 1.tar && oci_layout image 'Cmd: ["/absent"]' 1.tar
    jq '.manifests[].platform.os = "linux" | .manifests[0].platform.architecture = "amd64" |
        .manifests[1].platform.architecture = "arm64"' image/index.json >index && mv index image/index.json
    passes --platform=linux/amd64 image
    finds 1 'entry-point /absent' --platform=linux/aarch64 image
    platform=linux/x86_64 oci_layout named 'Cmd: ["/app"]' 1.tar && passes --platform=linux/amd64 named
}

test_a_package_on_standard_input() {
    make_root root && lost root/app && pack root 1.tar && docker_save image.tar '' 1.tar
    finds 1 "$LOST" - < <(cat image.tar)
    finds 1 "$LOST" - <image.tar
    rm root/app && program root/bin/app '' && ln -s app root/bin/link && passes - < <(tar_of root)
    lost tree/app && pack tree p.deb && finds 1 "$LOST" - < <(cat p.deb)
    same libabsent.so.1 exits 1 bash -c 'set -o pipefail; cat tree/app | eltool needed --format=tsv --columns=name - | grep absent'
    TMPDIR=absent refuses 'scratch file in absent' eltool check - < <(cat image.tar)
    library w/m.so 'int getrandom(void); int f(void) { return getrandom(); }' && mkdir w/w-1.dist-info
    echo "Tag: py3-none-manylinux_2_17_$(uname -m)" >w/w-1.dist-info/WHEEL && pack w w.zip
    finds 1 'version-ceiling getrandom@GLIBC_2.25' - < <(cat w.zip)
}

# ---- As the installer would ----

# installs STATUS WHEEL...: that is the status of bin/tool, once pip has installed the wheels.
installs() {
    local wheel
    requires pip /usr/bin/python3 -c 'import pip' || return 0
    for wheel in "${@:2}"; do
        mkdir -p "notes/${wheel%%-*}-1.dist-info" && touch "notes/${wheel%%-*}-1.dist-info/RECORD"
        (cd notes && zip -qm "../$wheel" "${wheel%%-*}-1.dist-info/RECORD")
    done
    rm -rf env && /usr/bin/python3 -m venv --without-pip --system-site-packages env
    expect 0 env/bin/python -m pip install -q --no-index --no-deps "${@:2}"
    expect "$1" env/bin/tool
}

test_the_scripts_and_data_of_a_wheel() {
    local tag site declares='Version: 1'
    tag=1-py3-none-linux_$(uname -m).whl site=lib/$(basename "$(realpath /usr/bin/python3)")/site-packages
    app w/w-1.data/scripts/tool w/w-1.data/data/lib/libfrob.so.1 RUNPATH='$ORIGIN/../lib'
    library w/pkg/m.so "$(using frob)" +libfrob.so.1 RUNPATH='$ORIGIN/../../..'
    pack w "w-$tag" && installs 0 "w-$tag" && passes "w-$tag"
    cp "w-$tag" "w-1-py3-none-manylinux_2_34_$(uname -m).whl" && passes w-*manylinux*.whl
    same "$(printf "w-$tag/%s\n" pkg/m.so w-1.data/{data/lib/libfrob.so.1,scripts/tool})" rows file roles "w-$tag"
    rm -r w && app w/w-1.data/scripts/tool w/w.libs/libfrob.so.1 RUNPATH="\$ORIGIN/../$site/w.libs"
    pack w "w-$tag" && installs 0 "w-$tag" && passes "w-$tag"
    app w/w-1.data/scripts/tool w/w.libs/libfrob.so.1 RUNPATH='$ORIGIN/../../w.libs'
    pack w "w-$tag" && installs 127 "w-$tag" && finds 1 'missing-library libfrob.so.1' "w-$tag"
    rm -r w && app w/w-1.data/scripts/tool base/base-1.data/data/lib/libfrob.so.1 RUNPATH='$ORIGIN/../lib'
    pack base "base-$tag" && declares=$'Version: 1\nRequires-Dist: base' pack w "w-$tag"
    installs 0 "w-$tag" "base-$tag" && passes --enable=unjudged "w-$tag" "base-$tag"
}

test_the_modes_in_a_wheel_are_those_of_pip() {
    app w/bin/tool w/lib/libfrob.so.1 RUNPATH='$ORIGIN/../lib' && chmod 4755 w/bin/tool && chmod 600 w/lib/libfrob.so.1
    pack w w.zip && finds 1 'missing-library libfrob.so.1' w.zip
    pack w w.whl && passes w.whl
}

test_a_zip_of_installed_packages_is_no_wheel() {
    app t/bootstrap t/lib/libfrob.so.1 RUNPATH='$ORIGIN/link' && ln -s lib t/link
    mkdir t/a-1.dist-info && touch t/a-1.dist-info/{WHEEL,INSTALLER} && pack t one.zip && passes one.zip
    rm t/a-1.dist-info/INSTALLER && cp -r t/{a,b}-1.dist-info && pack t two.zip && passes two.zip
}

# conda_with FILE TEXT: c/ as p-1-0.tar.bz2, with that file under info/.
conda_with() {
    rm -rf info && conda_info p && echo "$2" >"info/$1" && lost info/test/input && tar -cjf p-1-0.tar.bz2 info -C c .
}

test_conda_replaces_its_placeholder() {
    local prefix=/build/_h_env_placehold_placehold
    app c/bin/tool c/lib/libfrob.so.1 RPATH=$prefix/lib && install /dev/stdin c/bin/script <<<"#!$prefix/bin/tool"
    conda_with has_prefix "\"$prefix\" binary \"bin/tool\""$'\r\n'"$prefix text bin/script"
    passes --enable=relocatable p-1-0.tar.bz2
    conda_with paths.json "$(jq -n "{paths: [{_path: (\"bin/tool\", \"bin/script\"), prefix_placeholder: \"$prefix\"}]}")"
    passes p-1-0.tar.bz2
    install /dev/stdin c/bin/long <<<"#!$prefix$(printf %0300d 0)/bin/tool"
    conda_with has_prefix "$(printf '%s\n' "$prefix "{'binary bin/tool','text bin/script'} "$prefix$(printf %0300d 0) text bin/long")"
    passes p-1-0.tar.bz2 && rm c/bin/long
    conda_with has_prefix "$prefix text etc/other"
    finds 1 "unrunnable $prefix/bin/tool|missing-library libfrob.so.1" p-1-0.tar.bz2
}

# starts_after_ldconfig STATUS: p/ is installed in a copy of root/.
starts_after_ldconfig() {
    requires 'chroot or user namespaces' as_root chroot / true || return 0
    rm -rf real && cp -a root real && cp -a p/. real && as_root ldconfig -r real 2>/dev/null
    expect "$1" as_root chroot real /app
    expect $(($1 != 0)) eltool needed --root=root --overlay=p root/app
}

test_ld_so_conf_is_read_as_by_ldconfig() {
    make_root root && app p/app 'p/opt/My App/libfrob.so.1' && library root/opt/old/libfrob.so.1 '' VERSIONS='OLD {};'
    mkdir -p p/etc/{one,two}/conf.d
    printf '%s\n' 'include */conf.d/*.conf # all' >root/etc/ld.so.conf
    printf ' /opt/My App/ \r\n' >p/etc/two/conf.d/app.conf && starts_after_ldconfig 0
    echo '/opt/none /opt/My App' >p/etc/two/conf.d/app.conf && starts_after_ldconfig 127
    echo '/opt/My App' >p/etc/two/conf.d/app.conf && echo /opt/old >>root/etc/ld.so.conf && starts_after_ldconfig 0
    pack p p.deb && passes --root=root p.deb
}

test_ldconfig_links_a_library_that_lies_elsewhere() {
    make_root root && app p/app p/opt/libfrob.so.1 && mkdir -p p/usr/lib
    ln -s ../../opt/libfrob.so.1 p/usr/lib/libfrob.so.1.2 && starts_after_ldconfig 0
}

test_a_command_starts_as_runc_starts_it() {
    make_root root && program root/closed/app/server '' && chmod 700 root/closed && pack root 1.tar
    oci_layout near 'User: "7", WorkingDir: "/closed/app", Cmd: ["./server"]' 1.tar && passes near
    oci_layout far 'User: "7", Cmd: ["/closed/app/server"]' 1.tar && finds 1 'entry-point /closed/app/server' far
    oci_layout dot 'Env: ["PATH=."], WorkingDir: "/closed/app", Cmd: ["server"]' 1.tar && finds 1 'entry-point server' dot
}

test_settings_are_whole_under_any_name() {
    make_root root && program root/app '' && mkdir root/store && rmdir root/etc && ln -s store/settings root/etc && mkdir root/store/settings
    seq -f 'user%g:x:7:7::/var/empty:/sbin/nologin' 40 >root/store/1-users && ln -s /store/1-users root/etc/passwd
    seq -f ' group%g:x:7' 100 >root/store/0-groups && ln root/store/0-groups root/etc/group
    pack root 1.tar.gz && oci_layout image 'User: "user40:group100", Cmd: ["/app"]' 1.tar.gz && passes image
}

. shunit2
