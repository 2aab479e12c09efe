# shellcheck shell=bash
# Packages of conda-forge and Debian, unpacked into a cache that is kept between runs. None needs root.

CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/eltool-ci

# cached NAME FUNCTION WORD...: has `FUNCTION FOLDER WORD...` make $CACHE/NAME, unless the same words already have.
cached() {
    local folder=$CACHE/$1
    ! grep -qsxF -- "${*:2}" "$folder/.made" || return 0
    rm -rf "$folder" && mkdir -p "$CACHE"
    "$2" "$folder" "${@:3}" >&2
    echo "${*:2}" >"$folder/.made"
}

# from_conda FOLDER ARGUMENT...
from_conda() {
    command -v micromamba >/dev/null || {
        echo "micromamba is needed to fetch packages of conda-forge: install it" && exit 2
    }
    micromamba create -q -y --no-deps -p "$1" -c conda-forge "${@:2}"
}

# from_debian FOLDER SUITE OPTION...: the options are mmdebstrap's. The machine's own mirror serves, if it has one.
from_debian() {
    local mirrors mode=auto
    # Mere unpacking runs no script, and so can do without the user namespaces that a container may lack.
    [[ $EUID = 0 || $* != *--variant=extract* ]] || mode=chrootless
    # shellcheck disable=SC2016 # for apt
    mapfile -t mirrors < <(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian')
    mkdir "$1"
    mmdebstrap --quiet --mode=$mode "${@:3}" "$2" - "${mirrors[@]:0:1}" | tar -x -C "$1" --exclude='./dev/*'
}
