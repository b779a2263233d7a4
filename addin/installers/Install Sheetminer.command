#!/bin/bash
# Installs Sheetminer for this user on a Mac, with a Python of its own. Double-click it, in Sheetminer's folder.
# It needs the internet, and no administrator. The earlier version stays until the new one has been tried.
set -euo pipefail

project=$(cd "$(dirname "$0")/../.." && pwd)
shown="$HOME/Applications/Sheetminer"
kept="$HOME/Library/Application Support/Sheetminer/runtime"
link="$HOME/.local/bin/sheetminer"

fail() {
  [ -z "${new:-}" ] || rm -rf "$new"
  printf '\n%s Any earlier version of Sheetminer is still there.\n' "$1" >&2
  exit 2
}

# A file that can be double-clicked. Its lines come on standard input.
launcher() {
  {
    printf '#!/bin/bash\nshown=%q kept=%q link=%q\n' "$shown" "$kept" "$link"
    cat
  } >"$1"
  chmod +x "$1"
}

# Examples that the user has saved over are theirs, and stay.
remove_examples() {
  for original in "$kept/current/examples"/*.xlsx; do
    if cmp -s "$original" "$shown/Examples/${original##*/}"; then rm "$shown/Examples/${original##*/}"; fi
  done
}

wait_for_excel() {
  while pgrep -xq "Microsoft Excel" 2>/dev/null; do
    echo "Excel is open. Save your work, quit Excel, and press Return."
    read -r || exit 4
  done
}

[ -f "$project/pyproject.toml" ] || fail "This file must stay in Sheetminer's folder."
macos=$(sw_vers -productVersion)
[ "${macos%%.*}" -ge 12 ] || fail "Sheetminer needs macOS 12 or later, and this Mac has $macos."
wait_for_excel
mkdir -p "$kept" "$shown/Examples"
export UV_PYTHON_INSTALL_DIR="$kept/python" UV_NO_CACHE=1 UV_NO_CONFIG=1 UV_PYTHON_PREFERENCE=only-managed

echo "Fetching Python and the libraries. This takes a few minutes."
curl --proto '=https' -fsSL https://astral.sh/uv/install.sh | UV_UNMANAGED_INSTALL="$kept/uv" sh >/dev/null ||
  fail "uv, which fetches Python, could not be downloaded. Check the connection."
new=$(mktemp -d "$kept/version.XXXXXX")
python="$new/bin/python"
"$kept/uv/uv" venv --quiet --python 3.12 "$new" || fail "Python could not be downloaded."
# With no source packages, macOS never asks for a compiler.
"$kept/uv/uv" build --quiet --wheel --python "$python" -o "$new/wheel" "$project" &&
  "$kept/uv/uv" pip install --quiet --compile-bytecode --only-binary :all: --python "$python" \
    "$(printf %s "$new"/wheel/*.whl)[databases]" ||
  fail "The libraries could not be installed."
"$python" -I -c "import sheetminer.excel.ribbon.steps" || fail "Sheetminer does not run on this Mac."
mkdir "$new/examples"
cp "$project"/workbooks/*.xlsx "$new/examples"

status=0
"$python" -I -m sheetminer addin install || status=$?
if [ "$status" != 0 ] && [ -e "$kept/current" ]; then
  # The earlier version stays if it does better. If not, the fault is this Mac's, and the new one goes back.
  if "$kept/current/bin/python" -I -m sheetminer addin install >/dev/null 2>&1; then
    fail "The new add-in could not be installed."
  fi
  "$python" -I -m sheetminer addin install >/dev/null 2>&1 || true
fi

remove_examples
for original in "$new/examples"/*.xlsx; do
  [ -e "$shown/Examples/${original##*/}" ] || cp "$original" "$shown/Examples"
done
ln -sfn "$new" "$kept/current"
for version in "$kept"/version.*; do
  [ "$version" = "$new" ] || rm -rf "$version"
done

launcher "$kept/sheetminer" <<'END'
exec "$kept/current/bin/python" -I -m sheetminer "$@"
END
launcher "$shown/Sheetminer.command" <<'END'
exec "$kept/sheetminer" app
END
launcher "$shown/Sheetminer Doctor.command" <<'END'
exec "$kept/sheetminer" addin doctor
END
{
  declare -f remove_examples wait_for_excel
  cat <<'END'
wait_for_excel
"$kept/sheetminer" addin uninstall
remove_examples
[ "$(readlink "$link")" != "$kept/sheetminer" ] || rm "$link"
rm -rf "$kept"
rm -f "$shown/Sheetminer.command" "$shown/Sheetminer Doctor.command" "$shown/Uninstall Sheetminer.command"
rmdir "$shown/Examples" "$shown" "${kept%/*}" 2>/dev/null
echo "Sheetminer has been removed."
END
} | launcher "$shown/Uninstall Sheetminer.command"
mkdir -p "${link%/*}"
[ -e "$link" ] || [ -L "$link" ] || ln -s "$kept/sheetminer" "$link"

printf '\nSheetminer is installed. The app, the doctor and the examples are in %s.\n' "$shown"
[ "$status" = 0 ] || exit 3
