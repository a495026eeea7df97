#!/bin/sh
# table.sh NAME TYPE HEADER FILE...
# Prints the C source of `const TYPE *const NAME[]`, ended by NULL: each `const TYPE module = {` in the files, in their
# order. A file that is given twice counts where it first stands.
set -eu
name=$1 type=$2 header=$3
shift 3
modules=$(sed -n "s/^const $type \([a-z0-9_]*\) = {.*/\1/p" "$@" | awk '!seen[$0]++')
echo "#include \"$header\""
for module in $modules; do
    echo "extern const $type $module;"
done
echo "const $type *const ${name}[] = {"
for module in $modules; do
    echo "&$module,"
done
echo 'NULL};'
