# Bash completion for arcprof. The options come from --help, so they cannot fall behind.
# shellcheck shell=bash

_arcprof() {
    local commands="report record diff merge merge-stream rewrite overlap prof dump"
    local word=${COMP_WORDS[COMP_CWORD]} subcommand=() help=--help choices=
    if [[ $1 != *gprof && $COMP_CWORD -gt 1 && " $commands " == *" ${COMP_WORDS[1]} "* ]]; then
        subcommand=("${COMP_WORDS[1]}")
    fi
    if [[ $word == -* ]]; then
        [[ ${subcommand[0]:-report} != report ]] || help=--help=options
        choices=$("$1" "${subcommand[@]}" $help | grep -oE -- '--[a-z][a-z_-]+' | sort -u)
    elif [[ $1 != *gprof && $COMP_CWORD -eq 1 && -n $word ]]; then
        choices=$commands
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
    if [[ $word != -* && ${#COMPREPLY[@]} -gt 0 ]]; then
        mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$word")
    fi
}

complete -o default -F _arcprof arcprof arcprof-gprof
