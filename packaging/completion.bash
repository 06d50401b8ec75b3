# shellcheck shell=bash
# Completion for symphony and mpcctl. Commands and options come from the program's own help.
_symphony() {
    local program=$1 word=$2 before=$3 typed="" name choices=""

    ((COMP_CWORD > 1)) && typed="${COMP_WORDS[*]:1:COMP_CWORD-1} "
    while read -r name; do
        if [[ $typed == "$name "* ]]; then
            if [[ $program == *symphony && $before == @(--key|--from|--with|show|ref|delete|wrap) ]]; then
                choices=$("$program" key list 2>/dev/null | cut -d ' ' -f 1)
            elif [[ $word == -* ]]; then
                # shellcheck disable=SC2086 # a name has one word or two
                choices=$("$program" $name --help | sed -nE 's/^  (-., |    )(--[a-z-]+).*/\2/p')
            fi
        elif [[ $name == "$typed"* ]]; then
            name=${name#"$typed"}
            choices+=" ${name%% *}"
        fi
    done < <("$program" --help | sed -nE 's/^  ([a-z-]+( [a-z]+)?) +[A-Z].*/\1/p')
    mapfile -t COMPREPLY < <(tr ' ' '\n' <<<"$choices" | awk -v word="$word" \
        '$0 != "" && substr($0, 1, length(word)) == word && !seen[$0]++')
}
complete -o default -F _symphony symphony mpcctl
