# shellcheck shell=bash disable=SC2154 # `dev` sets $root and $tools.
# The installers behind ./dev. Each does nothing while what it installed is current.

duckdb_version=2.0.0
duckdb_npm_version=2.0.0-r.1
chdb_npm_version=26.7.3-stable.1

say() { printf '==> %s\n' "$*" >&2; }

# once STAMP WANTED COMMAND...: runs the command unless the stamp file already holds WANTED.
once() {
  local stamp=$1 wanted=$2
  shift 2
  [[ $(cat "$stamp" 2>/dev/null) == "$wanted" ]] && return
  "$@" >&2 </dev/null
  printf '%s\n' "$wanted" >"$stamp"
}

# conda_environment NAME FILE
conda_environment() {
  local prefix=$tools/$1 file=$2 installer
  installer=$(command -v micromamba || command -v mamba || command -v conda) || {
    say "db-mcp's compiler and libraries come from conda-forge. Install micromamba, then try again:"
    # shellcheck disable=SC2016 # The line is for the user to paste.
    echo '"${SHELL}" <(curl -L micro.mamba.pm/install.sh)' >&2
    exit 1
  }
  say "Installing ${file#"$root"/} into .dev/$1"
  rm -rf "$prefix"
  "$installer" env create --yes --prefix "$prefix" --file "$file"
}

install_duckdb() {
  local platform scratch=$tools/duckdb/download
  say "Fetching DuckDB $duckdb_version"
  platform=$(node -p 'process.platform + "-" + process.arch')
  rm -rf "$tools/duckdb"
  mkdir -p "$scratch" "$tools/duckdb/lib" "$tools/duckdb/include"
  npm pack --silent --pack-destination "$scratch" "@duckdb/node-bindings-$platform@$duckdb_npm_version"
  python -m pip download --quiet --no-deps --no-binary duckdb --dest "$scratch" "duckdb==$duckdb_version"
  tar -xzf "$scratch"/*.tgz -C "$scratch"
  mv "$scratch"/package/libduckdb.* "$scratch/package/LICENSE" "$tools/duckdb/lib"
  tar -xzf "$scratch"/*.tar.gz -C "$tools/duckdb/include" --strip-components 5 \
    "duckdb-$duckdb_version/external/duckdb/src/include/duckdb_v2.h"
  rm -rf "$scratch"
}

install_chdb() {
  local platform
  say "Fetching chDB $chdb_npm_version"
  platform=$(node -p 'process.platform + "-" + process.arch + (process.platform == "linux" ? "-gnu" : "")')
  rm -rf "$tools/chdb"
  mkdir -p "$tools/chdb"
  npm pack --silent --pack-destination "$tools/chdb" "@chdb/lib-$platform@$chdb_npm_version"
  tar -xzf "$tools"/chdb/*.tgz -C "$tools/chdb" --strip-components 1 package/libchdb.so
  rm "$tools"/chdb/*.tgz
}

need_compiler() {
  once "$tools/build/.installed" "$(cksum <"$root/environment.yml")" \
    conda_environment build "$root/environment.yml"
  [[ $PATH == *"$tools/build/bin:"* ]] || export PATH=$tools/build/bin:$PATH
  once "$tools/duckdb/.installed" "$duckdb_npm_version" install_duckdb
}

need_test_tools() {
  need_compiler
  once "$tools/test/.installed" "$(cksum <"$root/tests/environment.yml")" \
    conda_environment test "$root/tests/environment.yml"
  export PATH=$tools/test/bin:$PATH
  once "$tools/test/.python-packages" "$(cksum <"$root/tests/requirements.txt")" \
    python -m pip install --quiet --root-user-action ignore --requirement "$root/tests/requirements.txt"
}

# need_node_packages FOLDER
need_node_packages() {
  once "$root/$1/node_modules/.installed" "$(cksum <"$root/$1/package.json")" \
    npm install --prefix "$root/$1" --silent --ignore-scripts --no-package-lock
}

# Each state of web/ is built once, so going back to a branch costs nothing.
install_page() {
  local built=$tools/pages/$1
  if [[ ! -d $built ]]; then
    say "Building the page"
    need_node_packages web
    npm --prefix "$root/web" run --silent build
    mkdir -p "$tools/pages"
    find "$tools/pages" -mindepth 1 -maxdepth 1 -mtime +0 -exec rm -rf {} +
    cp -R "$root/web/dist" "$built.$$"
    [[ -d $built ]] || mv "$built.$$" "$built"
  fi
  rm -rf "$root/build/page"
  mkdir -p "$root/build"
  cp -R "$built" "$root/build/page"
}

need_page() {
  local sum
  sum=$(cd "$root/web" && find . \( -name node_modules -o -name dist \) -prune -o -type f -exec cksum {} + |
    LC_ALL=C sort | cksum)
  once "$root/build/.page" "$sum" install_page "${sum// /-}"
}

need_servers() {
  once "$tools/servers/.installed" "$(cksum <"$root/tests/servers/environment.yml")" \
    conda_environment servers "$root/tests/servers/environment.yml"
  once "$tools/chdb/.installed" "$chdb_npm_version" install_chdb
}
