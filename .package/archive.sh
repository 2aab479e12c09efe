# shellcheck shell=bash
# What the makers of archives share. The bytes of an archive depend only on its files and on the time
# of the last commit, which an unpacked tarball of the source keeps as the time of its files.
export LC_ALL=C TZ=UTC
shopt -s inherit_errexit

is_clone() {
    [ -e .git ] && git rev-parse >/dev/null 2>&1
}

source_time() {
    if [ -n "${SOURCE_DATE_EPOCH-}" ]; then
        echo "$SOURCE_DATE_EPOCH"
    elif is_clone; then
        git log -1 --format=%ct
    else
        stat -c %Y Makefile
    fi
}

# write_tarball FROM NAME FOLDER: packs the files of FROM that the input lists into FOLDER/NAME.tar.gz.
write_tarball() (
    new=$3/$2.new
    mkdir -p "$3"
    trap 'rm -f "$new"' EXIT
    sort -z | tar --create --format=ustar --directory="$1" --null --files-from=- --transform="s|^|$2/|" \
        --mtime="@$(source_time)" --owner=0 --group=0 --numeric-owner --mode=u=rwX,go=rX | gzip -9n >"$new"
    mv "$new" "$3/$2.tar.gz"
    echo "$3/$2.tar.gz"
)

# tag_of TREE: the oldest manylinux that the tree suits, by the word of the eltool in the tree.
tag_of() {
    "$1/bin/eltool" requires --format=tsv --columns=kind,value "$1" | sed -n 's/^tag\t//p' | grep ^manylinux
}

# release ELTOOL FILE FOLDER OPTION...: moves the file into the folder, if the file passes `check`.
release() {
    "$1" check --policy=.package/policy "${@:4}" "$2" >&2
    mv "$2" "$3"
    echo "$3/${2##*/}"
}
