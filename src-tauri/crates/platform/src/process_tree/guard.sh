# Leads a process group, and ends it when standard input closes, which it also does if Berth is killed.
# $1 is a variable that the tree's processes carry. On Linux it gives away those that left the group.
trap '' HUP INT TERM TSTP TTIN TTOU
members() {
    if [ -r /proc/self/environ ]; then
        grep -lszxF "$1=1" /proc/[0-9]*/environ | cut -d/ -f3
    else
        pgrep -g $$
    fi
}
read -r _
left=$(members "$1")
kill -s TERM $left 0
for pause in 0.01 0.04 0.15 0.3 0.5 1; do
    [ -n "$left" ] || break
    sleep $pause
    left=$(members "$1")
done
kill -s KILL $left 0
