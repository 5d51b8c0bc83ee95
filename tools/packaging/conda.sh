# shellcheck shell=bash
# Fetches programs from conda-forge with whichever client this machine has.

conda_client() {
    local client
    for client in micromamba mamba conda "${MAMBA_EXE-}" "${CONDA_EXE-}"; do
        if command -v "$client"; then return; fi
    done
    cat >&2 <<'TEXT'
This needs programs from conda-forge, and no conda client was found to fetch them.
Install micromamba (one file, which needs no root), mamba or conda. Then put it on the PATH, or
name it in CONDA_EXE.
TEXT
    return 2
}

# conda_create FOLDER PACKAGE...
conda_create() {
    local client
    client=$(conda_client) || return
    "$client" create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:2}"
}
