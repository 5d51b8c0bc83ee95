# shellcheck shell=bash
# Completes gpolc's commands and options from its own --help.
_gpolc() {
    local word=${COMP_WORDS[COMP_CWORD]} known
    if ((COMP_CWORD == 1)); then
        known=$("$1" --help | sed -n 's/^  \([a-z][a-z]*\)  .*/\1/p')
    elif [[ $word == -* && " ${COMP_WORDS[*]:0:COMP_CWORD} " != *" -- "* ]]; then
        known=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -E '^ +-' | grep -oE -- '--[a-z-]+')
    fi
    mapfile -t COMPREPLY < <(compgen -W "${known-}" -- "$word")
}
complete -o default -F _gpolc gpolc
