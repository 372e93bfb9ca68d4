# Bash completion for arcprof. The program lists its own commands, options and choices.
# shellcheck shell=bash

_arcprof() {
    local word=${COMP_WORDS[COMP_CWORD]} option='' commands='' subcommand=() choices=''
    [[ $1 == *gprof ]] || commands=$("$1" --help=commands)
    if [[ $COMP_CWORD -gt 1 && $'\n'$commands$'\n' == *$'\n'"${COMP_WORDS[1]}"$'\n'* ]]; then
        subcommand=("${COMP_WORDS[1]}")
    fi
    # Bash splits --option=value into three words.
    if [[ $word == = ]]; then
        option=${COMP_WORDS[COMP_CWORD - 1]} word=''
    elif [[ $COMP_CWORD -gt 2 && ${COMP_WORDS[COMP_CWORD - 1]} == = ]]; then
        option=${COMP_WORDS[COMP_CWORD - 2]}
    fi

    if [[ -n $option ]]; then
        choices=$("$1" "${subcommand[@]}" --help=completion |
            awk -F= -v option="$option" '$1 == option { print $2 }')
    elif [[ $word == -* ]]; then
        choices=$("$1" "${subcommand[@]}" --help=completion | grep -v =)
    elif [[ $COMP_CWORD -eq 1 && -n $word ]]; then
        choices=$commands
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
    # The first word may also be a file, which readline offers only if nothing else matches.
    if [[ $COMP_CWORD -eq 1 && $word != -* && ${#COMPREPLY[@]} -gt 0 ]]; then
        mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$word")
    fi
}

complete -o default -F _arcprof arcprof arcprof-gprof
