#!/bin/bash
# Whose fault a finding is, which findings are left out, and where a report points.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"
SYSTEM=usr/lib/$(gcc -dumpmachine)

# A root whose package demo has two plugins. frob.so has its library, and extra.so has not.
system_with_plugins() {
    local name
    make_root r && library "frob/$SYSTEM/libfrob.so.1" '' && opening_program demo/usr/bin/demo "$(defining api)"
    for name in frob extra; do library "demo/usr/lib/demo/$name.so" "$(using api)" "+lib$name.so.1"; done
    pack frob frob.deb && declares=Depends:\ test-frob${1:+$'\n'$1} pack demo demo.deb
    dpkg_into r frob.deb demo.deb
    expect 0 as_root chroot r /usr/bin/demo /usr/lib/demo/frob.so
    expect 1 as_root chroot r /usr/bin/demo /usr/lib/demo/extra.so
}

# graded STATUS 'SEVERITY SUBJECT|...' ARGUMENT...
graded() {
    same "$2" exits "$1" rows severity,subject check "${@:3}"
}

test_what_the_distributor_shipped_so_is_a_warning() {
    system_with_plugins
    graded 0 'warning libextra.so.1' r
    graded 1 'error libextra.so.1' --enable=missing-library r
    program r/usr/bin/demo '' +libextra.so.1
    expect 1 eltool check r
}

test_a_helper_whose_loader_was_never_installed() {
    make_root r && program r/usr/bin/other '' && program tool/usr/libexec/helper '' -Wl,--dynamic-linker=/lib/ld-other.so.2
    pack tool tool.deb && dpkg_into r tool.deb
    graded 0 'warning /lib/ld-other.so.2|warning libc.so.6' r
}

test_what_is_only_suggested_is_not_judged() {
    system_with_plugins 'Suggests: libextra1'
    passes r
    finds 1 'unjudged libextra.so.1' --enable=unjudged r
}

test_a_lost_file_makes_it_an_error_again() {
    system_with_plugins 'Suggests: libextra1'
    rm "r/$SYSTEM/libfrob.so.1"
    graded 1 'error libfrob.so.1' r
}

test_a_changed_file_makes_it_an_error_again() {
    system_with_plugins
    library r/usr/lib/demo/extra.so "$(using api && defining more)" +libextra.so.1
    graded 1 'error libextra.so.1' r
}

test_what_no_package_owns_stays_an_error() {
    system_with_plugins 'Suggests: libextra1'
    library r/usr/lib/demo/local.so "$(using api)" +libGL.so.1
    graded 1 'error libGL.so.1' r
}

test_a_conda_environment_has_distributors_too() {
    opening_program env/bin/app "$(defining api)" && library env/lib/app/extra.so "$(using api)" +libextra.so.1
    mkdir env/conda-meta
    jq -n --arg digest "$(sha256sum <env/lib/app/extra.so | cut -c-64)" '{name: "app", version: "1", depends: [],
        files: ["bin/app", "lib/app/extra.so"], paths_data: {paths: [{_path: "lib/app/extra.so", sha256_in_prefix: $digest}]}}' \
        >env/conda-meta/app-1-0.json
    graded 0 'warning libextra.so.1' env
    cp env/conda-meta/app-1-0.json record && jq '.depends = ["extra >=1"]' record >env/conda-meta/app-1-0.json
    graded 1 'error libextra.so.1' env
    cp record env/conda-meta/app-1-0.json
    library env/lib/app/extra.so "$(using api && defining more)" +libextra.so.1
    graded 1 'error libextra.so.1' env
}

test_apk_has_digests_too() {
    make_root r && library r/usr/lib/app/extra.so '' +libextra.so.1 && program r/bin/app '' && mkdir -p r/lib/apk/db
    printf '%s\n' P:app V:1-r0 F:usr/lib/app R:extra.so \
        "Z:Q1$(sha1sum <r/usr/lib/app/extra.so | cut -c-40 | tr a-f A-F | basenc -d --base16 | base64)" '' >r/lib/apk/db/installed
    graded 0 'warning libextra.so.1' r
    library r/usr/lib/app/extra.so "$(defining more)" +libextra.so.1
    graded 1 'error libextra.so.1' r
}

test_a_host_that_is_lost_from_a_dependency_of_a_dependency() {
    make_root r && opening_program bin/usr/bin/server "$(defining api)" && mkdir server && program r/usr/bin/other ''
    library plugin/usr/lib/server/mod.so "$(using api)"
    pack bin bin.deb && declares='Depends: test-bin' pack server server.deb && declares='Depends: test-server' pack plugin plugin.deb
    dpkg_into r bin.deb server.deb plugin.deb
    passes r
    rm r/usr/bin/server
    graded 1 'error api' r
}

test_excluded_files_still_serve_the_others() {
    local glob
    library dist/vendor/libfrob.so.1 '' && program dist/vendor/tool '' +libgone.so.1
    program dist/app '' +libfrob.so.1 RUNPATH='$ORIGIN/vendor'
    for glob in '*/vendor/*' dist/vendor ./dist/vendor/ vendor 'to*' 'vendor/*' /vendor; do passes --exclude="$glob" dist; done
    passes --exclude=vendor dist/*
    finds 1 'missing-library libgone.so.1' --exclude="${PWD##*/}" "$PWD/dist"
    finds 1 'missing-library libgone.so.1' --exclude=app --exclude=endor dist
    echo 'exclude vendor' >policy
    passes --policy=policy dist
}

test_only_new_findings() {
    program old/lib/app-1.2/theirs '' +libgone.so.1 && mkdir -p new/lib && cp -r old/lib/app-1.2 new/lib/app-1.3
    pack old old.tar.gz
    passes --only-new=old new
    program new/mine '' +libgone.so.1
    same new/mine exits 1 rows file check --only-new=old new
    same new/mine exits 1 rows file check --only-new=old.tar.gz new
    rm new/mine && cp -r old/lib/app-1.2 new/lib
    same new/lib/app-1.3/theirs exits 1 rows file check --only-new=old new
    refuses absent eltool check --only-new=absent new
}

test_only_what_an_overlay_breaks() {
    make_root r && program r/opt/theirs '' +libgone.so.1
    library "r/$SYSTEM/libfrob.so.1" "$(defining frob)" && program r/opt/app "$(using frob)" "r/$SYSTEM/libfrob.so.1"
    library "frob/$SYSTEM/libfrob.so.1" '' && pack frob frob.deb
    finds 1 'missing-symbol frob' --root=r --overlay=frob.deb --only-new=r r
}

test_written_waivers_outlive_a_release() {
    program t/opt/lost '' +libgone.so.1 && pack t demo_1.0-1_amd64.deb demo_1.1-2_amd64.deb other_1.0-1_amd64.deb
    expect 0 eltool check --write-waivers=policy demo_1.0-1_amd64.deb
    passes --policy=policy demo_1.1-2_amd64.deb
    expect 1 eltool check --policy=policy other_1.0-1_amd64.deb
}

test_reports_point_at_the_package() {
    local name
    for name in a b c d e; do program "t/usr/bin/$name" '' +libgone.so.1; done
    pack t out.d/demo_1.deb
    expect 1 eltool check ./out.d/demo_1.deb
    same ./out.d/demo_1.deb grep -o '[^ ]*demo_1.deb' out
    expect 1 eltool check --format=github out.d/demo_1.deb
    says out '::error file=out.d/demo_1.deb,title=missing-library::usr/bin/a: '
    expect 1 eltool check --format=sarif out.d/demo_1.deb
    same out.d/demo_1.deb jq -r '[.runs[].results[].locations[].physicalLocation.artifactLocation.uri] | unique[]' out
}

# GitHub shows 5,000 results of a run, and refuses more than 25,000.
test_sarif_has_causes_where_findings_are_too_many() {
    library libbig.so "$(using gone_{1..5001})"
    expect 1 eltool check --format=sarif libbig.so
    same 1 jq '.runs[0].results | length' out
    says out '5001 symbols'
}

. shunit2
