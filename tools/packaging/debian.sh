# shellcheck shell=bash
# Reaches other Debian releases through the archive that this machine's apt uses.

debian_archive() {
    if [[ -n ${GPOL_DEBIAN_ARCHIVE-} ]]; then echo "$GPOL_DEBIAN_ARCHIVE" && return; fi
    # shellcheck disable=SC2016
    apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -E '/debian/?$' | sed -n 1p ||
        ! echo "apt's sources name no Debian archive; set GPOL_DEBIAN_ARCHIVE to the URL of one" >&2
}

# apt_for FOLDER SUITE: sets the array `apt` to an apt-get that sees SUITE alone, believes that
# nothing is installed, and keeps its state and downloads in FOLDER.
apt_for() {
    local state=$1 suite=$2 url kind
    url=$(debian_archive)
    mkdir -p "$state"/{lists,archives}/partial
    for kind in deb deb-src; do
        echo "$kind [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $url $suite main"
    done >"$state/sources.list"
    : >"$state/status"
    apt=(apt-get -qq -o Dir::Etc::sourcelist="$state/sources.list" -o Dir::Etc::sourceparts=-
        -o Dir::State::lists="$state/lists" -o Dir::State::status="$state/status"
        -o Dir::Cache="$state" -o Acquire::Languages=none -o APT::Sandbox::User=root)
    "${apt[@]}" update
}
