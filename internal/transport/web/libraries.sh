#!/usr/bin/env bash
# Renews the libraries that the dashboard and the playground embed. Only this needs Node.js; its results are committed.
set -euo pipefail
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
npm install --prefix "$work" --silent --ignore-scripts preact@10.29.8 htm@3.1.1 graphiql@4.1.2 react@18.2.0 react-dom@18.2.0
from=$work/node_modules

licences() {
  for name in "$@"; do
    for file in "$from/$name"/[Ll][Ii][Cc][Ee][Nn][CcSs][Ee]*; do
      if [ -f "$file" ]; then printf '==== %s\n\n%s\n\n' "$name" "$(cat "$file")"; fi
    done
  done
}

# A browser finds no module by a bare name, and the source maps are not served.
module() { sed -e 's|from"preact"|from"./preact.js"|' -e '/^\/\/# sourceMappingURL/d' "$from/$1"; }

module preact/dist/preact.module.js >dashboard/lib/preact.js
module preact/hooks/dist/hooks.module.js >dashboard/lib/hooks.js
module htm/dist/htm.module.js >dashboard/lib/htm.js
licences preact htm >dashboard/lib/LICENSES.txt

mkdir -p playground/lib
for file in react/umd/react.production.min.js react-dom/umd/react-dom.production.min.js graphiql/graphiql.min.js; do
  module "$file" && echo
done | gzip -9n >playground/lib/graphiql.js.gz
# Its fonts are nine tenths of the style sheet.
perl -0pe 's/\@font-face\s*\{[^}]*\}//g' "$from/graphiql/graphiql.min.css" | gzip -9n >playground/lib/graphiql.css.gz
mapfile -t bundled < <(grep -oE 'node_modules/(@[a-z-]+/)?[a-z0-9.-]+' "$from/graphiql/graphiql.min.js.map" | cut -d/ -f2- | sort -u)
licences graphiql react react-dom "${bundled[@]}" | gzip -9n >playground/lib/LICENSES.txt.gz
