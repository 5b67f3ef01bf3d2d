# Sourced by the other scripts. It goes to the package's root, puts on PATH an R that has every
# package in DESCRIPTION, installing one if need be, and keeps build products outside the checkout.
# With COEVRS_NEEDS=run, the packages that only tests and development need are not required.

cd "$(dirname "${BASH_SOURCE[0]}")/.."
cache="${COEVRS_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/coevrs}"
export PATH="$PATH:$HOME/.cargo/bin"

needed_packages() {
  local fields='Imports|Suggests|Config/Needs/development'
  if [ "${COEVRS_NEEDS:-}" = run ]; then fields=Imports; fi
  awk -F: -v fields="^($fields)\$" '/^[^ ]/ { on = $1 ~ fields; $1 = "" } on' DESCRIPTION |
    sed 's/([^)]*)//g' | tr -s ', ' '\n' |
    grep -vxE '|graphics|grDevices|grid|methods|parallel|stats|tools|utils'
}

r_is_ready() {
  command -v Rscript >/dev/null && Rscript -e '
    found <- vapply(commandArgs(TRUE), function(name) nzchar(system.file(package = name)), NA)
    quit(status = getRversion() < "4.2" || !all(found))' $(needed_packages)
}

# The needed packages as a distribution names them, each after the prefix $1.
distribution_names() {
  needed_packages | tr '[:upper:]' '[:lower:]' | sed "s/^/$1/"
}

find_conda() {
  command -v micromamba || command -v mamba || command -v conda
}

# Installs the packages $2... from conda-forge in the folder $1.
conda_install() {
  local conda verb=create
  if ! conda=$(find_conda); then
    echo "Please install micromamba, mamba or conda." >&2
    exit 1
  fi
  if [ -d "$1/conda-meta" ]; then verb=install; fi
  "$conda" "$verb" --yes --override-channels --channel conda-forge --prefix "$@" >&2
}

apt_install() {
  local sudo=
  if [ "$(id -u)" != 0 ]; then sudo=sudo; fi
  $sudo apt-get update
  $sudo apt-get install --yes --no-install-recommends "$@"
}

install_r() {
  if find_conda >/dev/null; then
    conda_install "$cache/r" r-base=4.5 pandoc $(distribution_names r-)
  elif command -v apt-get >/dev/null; then
    apt_install r-base-dev pandoc $(distribution_names r-cran-)
  fi
}

if ! r_is_ready; then
  export PATH="$cache/r/bin:$PATH"
  if ! r_is_ready; then
    echo "Installing R and the packages that coevrs needs." >&2
    install_r
    hash -r
  fi
  if ! r_is_ready; then
    echo "Please install R 4.2 or later, with these packages:" $(needed_packages) >&2
    exit 1
  fi
fi

# Compiled code is particular to one checkout and one R.
build="$cache/build/$(echo "$PWD $(command -v Rscript)" | cksum | cut -d' ' -f1)"
mkdir -p "$build/library"
export CARGO_TARGET_DIR="$build/target"
export R_LIBS="$build/library${R_LIBS:+:$R_LIBS}"
