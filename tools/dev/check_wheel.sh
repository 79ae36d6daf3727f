#!/usr/bin/env bash
# Installs Rewright into a new virtual environment, and uses it from outside the
# checkout with the build folder moved away.
#
# By default it makes a wheel in build/, so nothing is compiled again. With
# --from-git, pip builds the last commit from nothing, as it does for users.
set -euo pipefail
checkout=$PWD
work=$(mktemp -d)
clean_up() {
  [ ! -d "$checkout/build.away" ] || mv "$checkout/build.away" "$checkout/build"
  rm -rf "$work"
}
trap clean_up EXIT

if [ "${1:-}" = --from-git ]; then
  source=git+file://$checkout@$(git rev-parse HEAD)
else
  # pip leaves its own settings in the folder, so have ./dev configure it anew.
  trap 'clean_up; rm -f "$checkout"/build/{build.ninja,CMakeCache.txt}' EXIT
  .venv/bin/python -m pip wheel -q --no-deps --no-build-isolation -w "$work" \
    -Cbuild-dir=build -Ccmake.define.REWRIGHT_WERROR=ON .
  source=$(echo "$work"/rewright-*.whl)
fi
.venv/bin/python -m venv "$work/new env"
"$work/new env/bin/python" -m pip install -q --disable-pip-version-check "$source"

mv build build.away
cp test/Python/Inputs/use_installed.py "$work"
cd "$work"
PATH="$work/new env/bin:/usr/bin:/bin" XDG_CACHE_HOME=$work/cache python use_installed.py
echo "The installed package works."
