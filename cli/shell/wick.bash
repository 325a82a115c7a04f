# Completion of wick for bash. The program knows the candidates: see `wick --complete`.

# Fills `words` with the words up to the cursor, unquoted. Bash has also split them at = and :.
_wick_read_words() {
    local line=${COMP_LINE:0:COMP_POINT} piece i
    for piece in "${COMP_WORDS[@]:0:COMP_CWORD+1}"; do
        if [[ $line == [[:space:]]* || ${#words[@]} == 0 ]]; then words+=(""); fi
        line=${line#"${line%%[![:space:]]*}"}
        words[-1]+=${line:0:${#piece}}
        line=${line:${#piece}}
    done
    # Not by eval, which would run what the line holds.
    for i in "${!words[@]}"; do
        piece=${words[i]//[\\\"\']/}
        if [[ $piece == \~/* ]]; then piece=$HOME${piece:1}; fi
        words[i]=$piece
    done
}

_wick() {
    local words=() kind stem candidate
    _wick_read_words
    # Bash replaces only $2, the end of the word.
    local typed=${words[-1]} replaced=${2//[\\\"\']/}
    local kept=${typed%"$replaced"}
    COMPREPLY=()
    {
        read -r kind && read -r stem || return 0
        while IFS=$'\t' read -r candidate _; do
            candidate=$stem$candidate
            [[ $candidate == "$typed"* ]] || continue
            printf -v candidate %q "${candidate#"$kept"}"
            COMPREPLY+=("$candidate")
        done
    } < <("${words[0]}" --complete "${words[@]:1}" 2>/dev/null)
    case $kind in
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
    esac
}

complete -F _wick wick
