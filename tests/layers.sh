#!/bin/sh
# Checks the layout: a folder includes only those before it in LAYERS, only the folders in KIND_AWARE ask which kind
# a finding has, and prose is read behind tool/comments/comments.h alone.
# Prints each line that breaks a rule, and fails if there is one.
set -eu
cd "$(dirname "$0")/.."

# Folders joined by a comma share a layer, and do not include each other.
LAYERS='base hw model syntax sites comments frameworks probes kinds scan git project cleanup sweep quarantine report,forge cli'
KIND_AWARE='^tool/(model|sites|kinds|cleanup/narrowing)/'

find hw tool -name '*.[ch]' -exec awk -v layers="$LAYERS" -v kind_aware="$KIND_AWARE" '
    function folder_of(path, parts) {
        split(path, parts, "/")
        return parts[1] == "tool" ? parts[2] : parts[1]
    }
    function complain(text) {
        print FILENAME ":" FNR ": " text
        failed = 1
    }
    BEGIN {
        for (layer = split(layers, names, " "); layer > 0; layer--)
            for (i = split(names[layer], peers, ","); i > 0; i--)
                rank[peers[i]] = layer
    }
    FNR == 1 {
        own = folder_of(FILENAME)
        if (!(own in rank))
            complain(own " has no place among the layers of tests/layers.sh")
    }
    /^[ \t]*#[ \t]*include[ \t]*("|<(hw|tool)\/)/ {
        split($0, quoted, /["<>]/)
        other = folder_of(quoted[2])
        if (!(other in rank))
            complain("includes " quoted[2] ", which is in no layer; name it from the top of the tree")
        else if (other != own && (own in rank) && rank[other] >= rank[own])
            complain("includes " quoted[2] ", but " other " does not come before " own)
        else if (other == "comments" && own != other && quoted[2] != "tool/comments/comments.h")
            complain("includes " quoted[2] ", which is private to its folder")
    }
    own != "comments" && own != "model" && /WORDS_/ && !/WORDS_(PLATFORM_MACRO|(DEATH_)?ASSERTION)/ {
        complain("matches the words of a pack, but only tool/comments reads prose")
    }
    FILENAME !~ kind_aware {
        for (i = split($0, words, /[^A-Za-z0-9_]+/); i > 0; i--)
            if (words[i] ~ /^(KIND|SHAPE)_[A-Z]/ && words[i] != "KIND_COUNT")
                complain("uses " words[i] ", but only " kind_aware " know the kinds")
    }
    END { exit failed }
' {} + >&2
