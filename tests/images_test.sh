#!/bin/bash
# Container images, after the OCI image specification. The kernel judges commands in a chroot.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

# layer FILE MEMBER...: in this order. A member is NAME (empty), NAME/, NAME=SYMBOL or NAME:LINK.
layer() {
    local member name names=()
    rm -rf layer && mkdir layer
    for member in "${@:2}"; do
        name=${member%%[=:]*}
        mkdir -p "$(dirname "layer/$name")" && names+=("$name")
        case $member in
        *=*) library "layer/$name" "int ${member#*=};" -nostdlib ;;
        *:*) ln -s "${member#*:}" "layer/$name" ;;
        */) mkdir -p "layer/$name" ;;
        *) touch "layer/$name" ;;
        esac
    done
    tar -C layer --no-recursion -c "${names[@]}" | compress_to "$1"
}

# merges_to 'MEMBER SYMBOL|...' LAYER...
merges_to() {
    rm -rf image && oci_layout image '' "${@:2}"
    same "image/${1//|/|image/}" rows file,name symbols --defined image
}

# root/ with /usr/bin/app, which needs libx.so.1, and stand-ins for sh and env.
system() {
    make_root root
    library root/usr/lib/libx.so.1 'int x;'
    program root/usr/bin/app "$(using x)" root/usr/lib/libx.so.1
    program root/bin/sh ''
    program root/usr/bin/env @runs.c
    printf '%s\n' root:x:0:0::/:/bin/sh app:x:1000:1000::/:/bin/sh member:x:1001:1001::/:/bin/sh >root/etc/passwd
    printf '%s\n' root:x:0: app:x:1000: staff:x:50:member >root/etc/group
}

# image SETTINGS [LAYER...]: of root/, and these over it.
image() {
    rm -rf image && pack root base.tar && oci_layout image "$1" base.tar "${@:2}"
}

# really STATUS COMMAND: 0 if the kernel starts it in root/, and 1 if not.
really() {
    requires 'chroot or user namespaces' as_root chroot / true || return 0
    as_root chroot root /usr/bin/env "$2" >/dev/null 2>&1
    assertEquals "a real start of $2" "$1" $(($? != 0))
}

write_script() {
    printf '%b\n' "$2" >"root$1" && chmod 755 "root$1"
}

test_each_form_of_an_image_is_its_own_root() {
    local file settings='Cmd: ["app"]'
    system && pack root base.tar && layer empty.tar etc/
    library upper/usr/lib/libx.so.1 'int y;' && pack upper upper.tar
    for file in sound broken; do
        set -- base.tar empty.tar empty.tar
        [ $file = sound ] || set -- "$@" upper.tar
        oci_layout $file/folder "$settings" "$@" && pack $file/folder $file/oci.tar{,.gz,.zst}
        docker_save $file/new.tar "$settings" "$@"
        old_docker_save $file/old.tar "$settings" "$@" && gzip -k $file/old.tar
    done
    for file in folder oci.tar{,.gz,.zst} new.tar old.tar{,.gz}; do
        passes "sound/$file"
        passes "--root=sound/$file" root/usr/bin/app
        same "broken/$file/usr/bin/app x" exits 1 rows file,subject check "broken/$file"
        same y rows name symbols --defined "broken/$file/usr/lib/libx.so.1"
    done
}

test_nothing_falls_back_to_this_machine() {
    system && program root/usr/bin/app "$(using cos)" -fno-builtin -lm
    really 1 /usr/bin/app
    image ''
    finds 1 'missing-library libm.so.6' image
}

test_each_compression_of_a_layer() {
    layer 1.tar a=a && layer 2.tar.gz b=b && layer 3.tar.zst c=c && layer 4.tar.xz d=d && layer 5.tar.bz2 e=e
    head -c 1024 /dev/zero >6.tar && gzip -k 6.tar
    merges_to 'a a|b b|c c|d d|e e' [1-6].tar*
    old_docker_save old.tar '' [1-6].tar*
    same 'a|b|c|d|e' rows name symbols --defined old.tar
}

test_a_layer_replaces_what_is_not_a_folder_in_both() {
    layer 1.tar file=old folder/kept=kept was-file=old was-folder/inner=old link:folder
    layer 2.tar file=new folder/ folder/added=added was-file/ was-file/inner=new was-folder=new link/ link/own=own
    merges_to 'file new|folder/added added|folder/kept kept|link/own own|was-file/inner new|was-folder new' {1,2}.tar
}

test_whiteouts() {
    layer 1.tar a=a b=b folder/c=c link:b
    layer 2.tar .wh.a .wh.folder .wh.link .wh.absent
    layer 3.tar folder/d=d a=again
    merges_to 'b b' {1,2}.tar
    refuses 'No such file' eltool symbols image/.wh.a
    refuses 'No such file' eltool symbols image/link
    merges_to 'a again|b b|folder/d d' {1,2,3}.tar
}

test_a_whiteout_hides_only_lower_layers() {
    layer 1.tar a=old b=old
    layer 2.tar .wh.a a=new b=new .wh.b
    merges_to 'a new|b new' {1,2}.tar
}

test_an_opaque_folder_wherever_its_mark_is() {
    layer 1.tar d/old=old d/sub/old=old other=other
    layer first.tar d/ d/.wh..wh..opq d/sub/ d/sub/new=new
    layer last.tar d/ d/sub/ d/sub/new=new d/.wh..wh..opq
    merges_to 'd/sub/new new|other other' {1,first}.tar
    merges_to 'd/sub/new new|other other' {1,last}.tar
    layer top.tar new=new .wh..wh..opq
    merges_to 'new new' {1,top}.tar
}

test_a_whiteout_means_nothing_outside_an_image() {
    layer p.tar a=a .wh.a .wh.b=b
    same 'b|a' rows name symbols --defined p.tar
}

test_a_hard_link_keeps_the_file_of_its_layer() {
    layer 1.tar a=old && ln layer/a layer/b && pack layer 1.tar
    layer 2.tar a=new && layer 3.tar .wh.a
    merges_to 'a new|b old' {1,2}.tar
    merges_to 'b old' {1,3}.tar
}

test_platforms() {
    local name
    for name in amd64 arm/v6 arm/v7; do
        layer 1.tar "x=${name/\//_}" && platform=linux/$name oci_layout image '' 1.tar
    done
    platform=unknown/unknown oci_layout image '' 1.tar
    cp -r image nested && blob nested index.v1+json <image/index.json | jq '{schemaVersion: 2, manifests: [.]}' >nested/index.json
    for name in image nested; do
        refuses --platform eltool check $name
        says err linux/arm/v7
        same amd64 rows name symbols --defined --platform=linux/amd64 $name
        same arm_v6 rows name symbols --defined --platform=linux/arm/v6 $name
        refuses linux/arm/v6 eltool check --platform=linux/arm $name
        refuses linux/s390x eltool check --platform=linux/s390x $name
    done
    layer 1.tar x=second && platform=linux/amd64 oci_layout image '' 1.tar
    refuses '2 images' eltool check --platform=linux/amd64 image
}

test_an_attestation_is_no_second_image() {
    layer 1.tar x=x && oci_layout image '' 1.tar
    echo '{}' >statement && platform=unknown/unknown oci_layout image '' statement
    same x rows name symbols --defined image
}

test_each_part_of_an_image_is_needed_whole() {
    local part
    layer 1.tar a=a && layer 2.tar.gz b=b && oci_layout whole '' 1.tar 2.tar.gz
    for part in whole/index.json whole/blobs/sha256/*; do
        rm -rf image && cp -r whole image && part=image/${part#*/}
        truncate -s -10 "$part" && pack image image.tar
        refuses image eltool check image
        refuses image.tar eltool symbols image.tar
        [ "$part" = image/index.json ] || { rm "$part" && refuses image eltool symbols image; }
    done
}

test_a_damaged_layer_of_the_right_size() {
    layer 1.tar a=a && layer 2.tar.gz b=b && oci_layout image '' 1.tar 2.tar.gz
    flip "image/blobs/sha256/$(digest 2.tar.gz)" $(($(stat -c %s 2.tar.gz) - 8))
    refuses image eltool symbols image
    same '' cat out
    head -c 2000 1.tar >cut.tar && old_docker_save old.tar '' cut.tar
    refuses old.tar eltool symbols old.tar
}

test_no_name_in_a_manifest_leads_out() {
    layer 1.tar a=a && oci_layout image '' 1.tar
    mv "image/blobs/sha256/$(jq -r '.manifests[0].digest[7:]' image/index.json)" outside
    sed -i 's|"sha256:[0-9a-f]*"|"sha256:../../../outside"|' image/index.json
    refuses image eltool symbols image
}

test_the_limits_of_an_image() {
    local manifest count
    layer 1.tar a=a
    # shellcheck disable=SC2317 # for oci_layout
    (configuration() { echo '{"os": "linux"}'; } && oci_layout image '' 1.tar)
    manifest=image/blobs/sha256/$(jq -r '.manifests[0].digest[7:]' image/index.json)
    for count in 512 513; do
        jq ".layers = [range($count) as \$each | .layers[0]]" "$manifest" | blob image manifest.v1+json >listed
        jq '{manifests: [.]}' listed >image/index.json
        if [ $count = 512 ]; then expect 0 confined symbols image; else refuses '512 layers' confined symbols image; fi
    done
    head -c 4M /dev/zero | tr '\0' ' ' >>image/index.json
    refuses '4 MiB' confined symbols image
}

test_the_command_must_be_there() {
    system
    image 'Entrypoint: ["/usr/bin/app"], Cmd: ["absent"]' && passes image
    image 'Entrypoint: null, Cmd: ["/usr/bin/absent"]' && finds 1 'entry-point /usr/bin/absent' image
    same image exits 1 rows file check image
    passes --disable=entry-point image
    image 'Entrypoint: ["/usr/bin"]' && finds 1 'entry-point /usr/bin' image
    image 'Cmd: ["/usr/bin/app --flag"]' && finds 1 'entry-point /usr/bin/app --flag' image
    layer gone.tar usr/bin/.wh.app
    image 'Cmd: ["app"]' gone.tar && finds 1 'entry-point app' image
}

test_the_command_is_found_by_path_or_working_folder() {
    system && install -D root/usr/bin/app root/opt/tool && ln -s /opt/tool root/bin/link
    image 'Cmd: ["tool"]' && finds 1 'entry-point tool' image
    image 'Cmd: ["link"]' && passes image
    image 'Cmd: ["tool"], Env: ["PATH=/absent:/opt"]' && passes image
    image 'Cmd: ["app"], Env: ["PATH=/opt"]' && finds 1 'entry-point app' image
    image 'Cmd: ["./tool"], WorkingDir: "/opt"' && passes image
    image 'Cmd: ["tool"], WorkingDir: "/opt"' && finds 1 'entry-point tool' image
    image 'Cmd: ["./tool"]' && finds 1 'entry-point ./tool' image
    install -m 644 root/opt/tool root/opt/app
    image 'Cmd: ["app"], Env: ["PATH=/opt:/usr/bin"]' && finds 0 'unrunnable app' image
}

test_a_script_starts_through_its_first_line() {
    local line
    system && write_script /inner '#!/bin/sh'
    for line in '#!/bin/sh' '#! /bin/sh -e' '#!/inner' '#!/usr/bin/env app'; do
        write_script /start "$line" && really 0 /start
        image 'Cmd: ["/start"]' && passes image
    done
    for line in '#!/bin/bash:/bin/bash' '#!/usr/bin/env python3:python3' '#!/bin/env sh:/bin/env' '#!sh:sh' \
        '#!/start:/start' 'echo no first line:/start'; do
        write_script /start "${line%:*}" && really 1 /start
        image 'Cmd: ["/start"]' && finds 1 "entry-point ${line#*:}" image
    done
}

test_a_script_with_the_line_ends_of_dos() {
    local line
    system
    for line in '#!/bin/sh\r' '#!/usr/bin/env app\r'; do
        write_script /start "$line" && really 1 /start
        image 'Cmd: ["/start"]' && same entry-point exits 1 rows rule check image
        expect 1 eltool check image
        says out 'carriage return'
    done
}

test_the_shell_form() {
    system
    image 'Cmd: ["/bin/sh", "-c", "/usr/bin/app --flag"]' && passes image
    image 'Cmd: ["/bin/sh", "-c", "cd /usr && bin/app"]' && passes image
    image 'Cmd: ["/bin/sh", "-c", "/opt/absent --flag"]' && finds 1 'entry-point /opt/absent' image
    rm root/bin/sh
    image 'Cmd: ["/bin/sh", "-c", "/usr/bin/app"]' && finds 1 'entry-point /bin/sh' image
}

test_even_root_needs_the_right_to_execute() {
    system && chmod 644 root/usr/bin/app && really 1 /usr/bin/app
    image 'Cmd: ["app"]' && finds 1 'entry-point app|unrunnable app' image
    chmod 700 root/usr/bin/app && really 0 /usr/bin/app
    image 'Cmd: ["app"]' && passes image
}

test_the_user_must_exist() {
    local user
    system
    for user in app app:staff 4711 4711:4711; do image "Cmd: [\"app\"], User: \"$user\"" && passes image; done
    for user in absent app:absent; do image "Cmd: [\"app\"], User: \"$user\"" && finds 1 'entry-point absent' image; done
}

test_the_user_must_be_allowed() {
    local row status user mode owner group member
    system
    for row in '1 app 750 0 0 usr/bin/app' '0 app 500 1000 0 usr/bin/app' '1 app 077 1000 0 usr/bin/app' \
        '0 app 750 0 1000 usr/bin/app' '0 1000 750 0 1000 usr/bin/app' '0 member 750 0 50 usr/bin/app' \
        '1 app 750 0 50 usr/bin/app' '0 app:staff 750 0 50 usr/bin/app' '0 app 711 0 0 usr/bin/app' \
        '1 app 700 0 0 usr/bin' '0 app 711 0 0 usr/bin' '0 root 700 1000 1000 usr/bin' \
        '1 app 640 0 0 usr/lib/libx.so.1' '0 app 644 0 0 usr/lib/libx.so.1'; do
        read -r status user mode owner group member <<<"$row"
        row=${row//[ \/:]/-}
        tar -C root -cf upper.tar --no-recursion --mode="$mode" --owner=":$owner" --group=":$group" "$member"
        image "Cmd: [\"/usr/bin/app\"], User: \"$user\"" upper.tar && mv image "$row"
        if [ "$status" = 0 ]; then passes "$row"; else finds 1 'entry-point /usr/bin/app' --disable=unreadable-library "$row"; fi
    done
}

test_the_environment_reaches_the_loader() {
    system && mkdir root/opt && mv root/usr/lib/libx.so.1 root/opt
    image 'Cmd: ["app"]' && finds 1 'missing-library libx.so.1' image
    image 'Cmd: ["app"], Env: ["LD_LIBRARY_PATH=/absent:/opt"]' && passes image
    finds 1 'missing-library libx.so.1' --library-path=/absent image
    image 'Cmd: ["app"], Env: ["LD_PRELOAD=/opt/libx.so.1"]' && passes image
}

test_a_command_for_another_machine() {
    system
    platform=linux/s390x image 'Cmd: ["app"]' && finds 1 'entry-point app' image
}

test_a_link_in_a_lower_layer_counts_for_the_limit_on_folders() {
    layer lower.tar "opt:$(printf 'd/%.0s' {1..255})"
    layer fits.tar opt/lib/x.so=x && layer deep.tar opt/lib/more/x.so=x
    merges_to "$(printf 'd/%.0s' {1..255})lib/x.so x" lower.tar fits.tar
    oci_layout deep '' lower.tar deep.tar
    refuses '256 folders' confined check deep
    says err opt/lib/more/x.so
}

test_an_overlay_over_an_image() {
    system && image 'Cmd: ["app"]'
    library new/usr/lib/libx.so.1 'int y;' && pack new new.deb
    same 'image/usr/bin/app x' exits 1 rows file,subject check --root=image --overlay=new.deb image
}

. shunit2
