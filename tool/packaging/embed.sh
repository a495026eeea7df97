#!/bin/sh
# Prints the C source of embedded_files[] (tool/base/embedded.h) for the files given.
set -eu
echo '#include "tool/base/embedded.h"'
echo 'const EmbeddedFile embedded_files[] = {'
for file in "$@"; do
    printf '{"%s", (const char[]){\n' "$file"
    od -An -v -tx1 "$file" | sed "s/ \(..\)/'\\\\x\1',/g"
    echo '0}},'
done
echo '{0, 0}};'
