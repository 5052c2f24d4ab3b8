# shellcheck shell=bash
# How the scripts in this folder get their tools. They source this file.

# Tools get a folder of their own, so that they never replace a developer's copies.
readonly tool_cache=${XDG_CACHE_HOME:-$HOME/.cache}/gradestream-ci

fail() {
  echo "${0##*/}: $*" >&2
  exit 1
}

in_ci() { [[ ${CI:-} == true ]]; }

have() { command -v "$1" >/dev/null; }

as_root() {
  if ((EUID == 0)); then "$@"; else sudo --non-interactive "$@"; fi
}

# need TOOL... skips the script if a tool is missing. With CI=true it fails instead.
need() {
  local tool
  for tool; do
    if have "$tool"; then continue; fi
    if in_ci; then fail "$tool is missing. This check needs: $*"; fi
    echo "SKIPPED: ${0##*/}, because $tool is missing. It needs: $*"
    exit 0
  done
}

# from_debian PACKAGE... installs those that are missing.
from_debian() {
  local package missing=()
  have apt-get || fail "CI=true needs Debian's apt-get. Elsewhere, install the like of these and leave CI unset: $*"
  for package; do
    [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "${missing[@]}"
}

# from_conda_forge NAME=VERSION... installs the packages once, and puts them first on the PATH.
from_conda_forge() {
  local folder
  folder=$tool_cache/${1%%=*}-$(cksum <<<"$*" | cut -d' ' -f1)
  # The marker tells a whole installation from one that was interrupted.
  if [[ ! -e $folder/.installed ]]; then
    have micromamba ||
      fail "micromamba is missing, and is needed to install $* from conda-forge. Put it on the PATH and run this again."
    rm -rf "$folder"
    micromamba create --yes --quiet --prefix "$folder" --override-channels -c conda-forge "$@"
    touch "$folder/.installed"
  fi
  PATH=$folder/bin:$PATH
}
