# shellcheck shell=bash disable=SC2154
# Completion for depverify. scripts/make-manual puts the table _depverify_words before this.

_depverify_offer() {
    case $1 in
    @file) _filedir ;;
    @folder) _filedir -d ;;
    *) mapfile -t COMPREPLY < <(compgen -W "$1" -- "$cur") ;;
    esac
}

_depverify_takes_value() {
    [[ ${_depverify_words[$1 $2]+set} && $2 == -* ]]
}

# Prints the index of the first operand, or of the place where it will be.
_depverify_first_operand() {
    local index=2
    while ((index < COMP_CWORD)) && [[ ${COMP_WORDS[index]} == -* ]]; do
        local option=${COMP_WORDS[index++]}
        [[ $option == -- ]] && break
        [[ ${COMP_WORDS[index]} == = ]] && ((index++))
        _depverify_takes_value "$1" "$option" && ((index++))
        # Bash splits a value such as 1-4:2 at the colon.
        [[ ${COMP_WORDS[index]} == : ]] && ((index += 2))
    done
    echo "$index"
}

_depverify() {
    # shellcheck disable=SC2034 # _init_completion sets them all
    local cur prev words cword split
    _init_completion -s || return
    local command=${words[1]} first_operand
    ((cword == 1)) || [[ $command == help ]] && command=depverify
    first_operand=$(_depverify_first_operand "$command")
    local keywords=${_depverify_words[$command keywords]-} operands=${_depverify_words[$command operands]-}

    if [[ $operands == @command ]] && ((first_operand < COMP_CWORD)); then
        _command_offset "$first_operand"
    elif _depverify_takes_value "$command" "$prev"; then
        _depverify_offer "${_depverify_words[$command $prev]}"
    elif [[ $cur == -* ]]; then
        _depverify_offer "${_depverify_words[$command options]-}"
    elif [[ $operands == @command ]]; then
        _command_offset "$COMP_CWORD"
    elif [[ $keywords ]] && ((first_operand >= COMP_CWORD)); then
        _depverify_offer "$keywords"
    else
        _depverify_offer "$operands"
    fi
}

complete -F _depverify depverify
