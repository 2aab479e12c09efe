# shellcheck shell=bash
# bash completion for eltool. It reads the program's help, so it is never out of step with it.

# _eltool_values PROGRAM COMMAND OPTION: the words that the option takes, if it takes words.
_eltool_values() {
    case $3 in
    --format) echo text tsv json && "$1" "$2" --help | sed -n 's/^Further formats://p' ;;
    --columns) "$1" "$2" --help | sed -n '/^Columns:/,/^$/s/.*: *\|^ *//p' ;;
    --enable | --disable) "$1" check --list-rules --format=tsv --columns=rule,group | tr '\t' '\n' | grep -vx -- - ;;
    --color) echo auto always never ;;
    --fail-on) echo error warning ;;
    esac
}

_eltool() {
    local program=${1/#\~/$HOME} command=${COMP_WORDS[1]} typed=$2 option=$3 words='' earlier=''
    # bash makes three words of --option=value.
    [ "$option" != = ] || option=${COMP_WORDS[COMP_CWORD - 2]}
    if [ "$COMP_CWORD" = 1 ]; then
        words="--help --version $("$program" --help | sed -n 's/^  \([a-z-]*\)   *[A-Z].*/\1/p')"
    elif [[ $typed = -* ]]; then
        words=$("$program" "$command" --help 2>/dev/null | sed -n 's/^  \(-.,\|   \) \(--[a-z-]*=\?\).*/\2/p')
    else
        words=$(_eltool_values "$program" "$command" "$option" 2>/dev/null)
        earlier=${typed%"${typed##*,}"}
    fi
    mapfile -t COMPREPLY < <(compgen -P "$earlier" -W "$words" -- "${typed#"$earlier"}")
    [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace
}

complete -o default -F _eltool eltool
