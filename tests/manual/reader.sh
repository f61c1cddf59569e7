# shellcheck shell=bash
# Puts a shell where a reader of the guides is: a server is running, and LINNET_KEY holds its root key.
set -euo pipefail
trap 'echo "This failed: $BASH_COMMAND"' ERR

server=
stop_server() {
    if [[ -n $server ]]; then kill "$server" && wait "$server"; fi
}
trap stop_server EXIT

# A reader would run `linnet serve` in another terminal, in place of the server that was there.
linnet() {
    [[ $1 == serve ]] || { command linnet "$@"; return; }
    stop_server
    : >server.log
    "$(type -P linnet)" "$@" >server.log 2>&1 &
    server=$!
    # The start message ends with an example call.
    until grep --quiet curl server.log; do
        kill -0 "$server" || { cat server.log && return 1; }
        sleep 0.1
    done
}

# Runs a command, which must print a text. A report is asked for again, since clicks take a moment to be counted.
expect() {
    local text=$1 command=$2 printed tries=1
    if [[ $command =~ ^linnet\ (stats|misses) ]]; then tries=60; fi
    while ((tries--)); do
        printed=$(eval "$command" 2>&1) || break
        [[ $printed != *"$text"* ]] || return 0
        sleep 0.5
    done
    printf '%s\nshould succeed and print "%s", but printed:\n%s\n' "$command" "$text" "$printed"
    return 1
}

linnet serve
LINNET_KEY=$(grep --only-matching --max-count 1 'linnet_root_[[:alnum:]]*' server.log)
export LINNET_KEY
