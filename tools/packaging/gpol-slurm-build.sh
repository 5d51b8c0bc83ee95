#!/bin/sh
# Builds gpol's Slurm plugins. Installing fills in the paths between at signs.
set -eu

bin=$(dirname "$(readlink -f "$0")")
libraries=$(readlink -f "$bin/@bin_to_libraries@")
headers=$bin/@bin_to_headers@
sources=$bin/@bin_to_plugin_sources@
plugins="job_submit_gpol job_submit_gpol_after spank_gpol"

usage() {
    cat <<TEXT
usage: gpol-slurm-build [--slurm-prefix DIR] [--output DIR]

Builds job_submit_gpol.so, job_submit_gpol_after.so and spank_gpol.so. Run it after every update
of Slurm, and before slurmctld restarts. It needs a C compiler and Slurm's headers, and follows CC
and CFLAGS.

  --slurm-prefix DIR  the Slurm in DIR/sbin and DIR/include; by default, the one on the PATH
  --output DIR        where the plugins go; by default, $libraries/slurm
TEXT
}

fail() {
    echo "gpol-slurm-build: $*" >&2
    exit 2
}

# A login node has no slurmctld, and a user's PATH may have no sbin.
find_slurm() {
    for program in slurmctld sbatch; do
        if found=$(PATH=$PATH:/usr/local/sbin:/usr/sbin command -v "$program"); then
            dirname "$(dirname "$(readlink -f "$found")")"
            return
        fi
    done
    echo /usr
}

compile() {
    # shellcheck disable=SC2086 # both may hold several words
    $cc -std=gnu11 -O2 ${CFLAGS-} -I"$slurm/include" -I"$headers" "$@"
}

slurm='' output=$libraries/slurm doctor="$bin/gpolc doctor"
while [ $# -gt 0 ]; do
    option=$1
    shift
    case $option in --*=*) set -- "${option#*=}" "$@" ;; esac
    case ${option%%=*} in
    --slurm-prefix) slurm=${1-} doctor="$bin/gpolc doctor --slurm-prefix ${1-}" ;;
    --output) output=${1-} ;;
    -h | --help) usage && exit ;;
    *) fail "unknown option $option; --help lists them" ;;
    esac
    [ -n "${1-}" ] || fail "${option%%=*} needs a folder"
    shift
done

cc=${CC:-$(command -v cc || command -v gcc || command -v clang || echo cc)}
command -v "${cc%% *}" >/dev/null || fail "there is no C compiler $cc; install gcc, or set CC"
slurm=${slurm:-$(find_slurm)}
[ -f "$slurm/include/slurm/slurm.h" ] ||
    fail "$slurm/include/slurm/slurm.h is missing; install Slurm's headers" \
        "(libslurm-dev, slurm-devel or slurm-smd-dev), or give --slurm-prefix"

expanded=$(printf '#include <slurm/slurm.h>\nSLURM_VERSION_NUMBER\n' | compile -E -P -x c -) ||
    fail "the C compiler cannot read Slurm's headers"
number=$(($(printf '%s\n' "$expanded" | tail -n 1)))
version=$(printf '%d.%02d.%d' $((number >> 16)) $((number >> 8 & 255)) $((number & 255)))
if [ -x "$slurm/sbin/slurmctld" ]; then
    installed=$("$slurm/sbin/slurmctld" -V | sed -n 's/^[^ ]* \([0-9.]*\).*/\1/p')
    [ "${installed:-$version}" = "$version" ] ||
        fail "the headers are of Slurm $version, but $slurm/sbin/slurmctld is $installed and" \
            "would refuse the plugin; install the headers of $installed"
fi

# SlurmUser and every user of sbatch must be able to read them.
umask 022
{ mkdir -p -- "$output" && work=$(mktemp -d -- "$output/.build-XXXXXX"); } ||
    fail "cannot write to $output; run this as root, or give --output"
trap 'rm -rf -- "$work"' EXIT
trap 'exit 2' HUP INT TERM
for plugin in $plugins; do
    compile -shared -fPIC -fvisibility=hidden -o "$work/$plugin.so" "$sources/$plugin.c" \
        "$libraries/libgpol.so.1" -Xlinker -rpath -Xlinker "$libraries" ||
        fail "$plugin.c does not build for Slurm $version, and $output is as it was." \
            "To start slurmctld without the policy, take gpol out of JobSubmitPlugins"
done
# Renaming leaves a running controller the file that it has loaded.
for plugin in $plugins; do mv -f -- "$work/$plugin.so" "$output/"; done

echo "Built job_submit_gpol.so, job_submit_gpol_after.so and spank_gpol.so" \
    "for Slurm $version in $output."
echo "Next, run '$doctor'. When it finds no fault, restart slurmctld."
