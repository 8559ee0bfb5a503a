#!/bin/sh
# Cargo starts every program through this on Linux. The scenarios and the benchmark get a network that has
# only loopback, because some third-party programs listen on all interfaces or call home. Anything else
# starts as usual.
set -eu
case "${1##*/}" in
    scenarios-* | bench) ;;
    *) exec "$@" ;;
esac

BERTH_TEST_PEERS=$("$(dirname "$0")/peers/install.sh")
export BERTH_TEST_PEERS
if [ "${1##*/}" = bench ]; then
    BERTH_BENCH_HOSTS=$("$(dirname "$0")/bench/install.sh")
    export BERTH_BENCH_HOSTS
fi

namespaces=--net
[ "$(id -u)" = 0 ] || namespaces="--net --map-root-user"
if ! unshare $namespaces true; then
    echo "The scenarios need a network namespace. Allow unprivileged user namespaces, or run them as root." >&2
    exit 1
fi
exec unshare $namespaces sh -c 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"' isolate "$@"
