# A scripted agent program: each time it is started it notes its prompt, and runs the next of its scripts.
number=1
while [ -e "$1/heard-$number" ]; do number=$((number + 1)); done
if [ $# -gt 1 ]; then printf %s "$2"; else cat; fi > "$1/heard-$number"
if [ -e "$1/round-$number" ]; then . "$1/round-$number"; fi
