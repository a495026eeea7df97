#!/bin/sh
# Fails if files include or call each other in a circle, which tsort then names. Usage: circles.sh OBJECT...
set -eu
cd "$(dirname "$0")/.."

grep -rHo --include='*.[ch]' '^#include "[^"]*"' hw tool | sed 's/:#include "/ /; s/"$//' | tsort >/dev/null

nm -A -P -g "$@" | awk '
    $3 == "U" { uses[$1 " " $2] }
    $3 != "U" { home[$2] = $1 }
    END {
        for (use in uses)
            if (split(use, pair, " ") && pair[2] in home)
                print pair[1], home[pair[2]]
    }
' | tsort >/dev/null
