# Usage: manual.sh README_PROGRAM TUTORIAL_PROGRAM
# The manual prints what its programs do, quotes the examples rightly, and has no broken link.
source "$(dirname "$0")/../support/common.sh"
root=$here/../..

blocks() { awk -v fence="$1" -f "$here/blocks.awk" "${@:2}"; }
"$1" | diff <(blocks text "$root/README.md") - || fail "the README's output"
"$2" | diff <(blocks text "$root/docs/tutorial.md") - || fail "the tutorial's output"

cat "$root"/docs/examples/{tutorial.cpp,dispatch/*} | sed 's/^ *//' >examples
blocks c++ "$root"/docs/*.md | sed 's/^ *//' | grep -v '^\(//\|$\)' >quoted
grep -vxFf examples quoted && fail "no example has the lines above"

for page in "$root/README.md" "$root"/docs/*.md; do
  for link in $(grep -oE '\]\([a-z./#][^) ]*\)' "$page" | tr -d '()]'); do
    target=$(dirname "$page")/${link%%#*}
    [[ $link != '#'* ]] || target=$page
    [[ -e $target ]] || fail "$page links to $link"
    [[ $link == *'#'* ]] || continue
    sed -n 's/^##* //p' "$target" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-' >anchors
    grep -qx -- "${link#*#}" anchors || fail "$page links to $link"
  done
done
