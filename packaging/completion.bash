# Completes the carafe command in bash, and in zsh after bashcompinit. The words come from its own help.
_carafe() {
    local help words
    help=$("$1" --help)
    if [[ $2 == -* ]]; then
        words=$(grep -oE -- '[ [|]--?[a-z][a-z-]*' <<<"$help" | cut -c2-)
    else
        # A command is the words before the first placeholder of a line that starts with two spaces.
        words=$(grep -oE '^  [a-z]+( [a-z]+)*' <<<"$help" |
            awk -v typed="${COMP_WORDS[*]:1:COMP_CWORD-1}" -v next_word="$COMP_CWORD" \
                'typed == "" || index($0, "  " typed " ") == 1 { print $next_word }')
    fi
    # shellcheck disable=SC2207 # zsh has no mapfile, and these words have no spaces
    COMPREPLY=($(compgen -W "$(sort -u <<<"$words")" -- "$2"))
}
complete -o default -F _carafe carafe
