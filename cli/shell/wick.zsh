#compdef wick
# Completion of wick for zsh. The program knows the candidates: see `wick --complete`.

_wick() {
    local -a typed lines candidates
    local line
    typed=("${(@Q)words[1,CURRENT-1]}" "${(Q)PREFIX}")
    typed=("${(@)typed/#\~\//$HOME/}")
    lines=("${(@f)$("$typed[1]" --complete "${(@)typed[2,-1]}" 2>/dev/null)}")
    [[ -z $lines[2] ]] || compset -p ${#lines[2]}
    case $lines[1] in
    files) _files ;;
    folders) _files -/ ;;
    *)
        for line in "${(@)lines[3,-1]}"; do
            candidates+=("${${line//:/\\:}/$'\t'/:}")
        done
        _describe wick candidates
        ;;
    esac
}

# The file is either loaded from $fpath, as the function's body, or sourced.
if [[ $funcstack[1] == _wick ]]; then
    _wick "$@"
else
    compdef _wick wick
fi
