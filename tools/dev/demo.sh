#!/usr/bin/env bash
# Shows a record, the flag that it generates, and IR before and after.
set -euo pipefail
export PATH=$PWD/build/bin:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The demo's files are the tutorial's, which the tests keep working.
for name in DropAbs.td abs.mlir; do
  sed -n "/title=\"$name\"/,/^\`\`\`\$/{/^\`\`\`/!p}" docs/tutorial.md >"$work/$name"
done
cat >"$work/scale.mlir" <<'IR'
func.func @scale() -> tensor<2xf32> {
  %variance = "tosa.const"() <{values = dense<[3.0, 15.0]> : tensor<2xf32>}> : () -> tensor<2xf32>
  %epsilon = "tosa.const"() <{values = dense<1.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.add %variance, %epsilon : (tensor<2xf32>, tensor<1xf32>) -> tensor<2xf32>
  %1 = tosa.rsqrt %0 : (tensor<2xf32>) -> tensor<2xf32>
  return %1 : tensor<2xf32>
}
IR
cd "$work"

show() {
  printf '\n== %s\n$ %s\n' "$1" "$2"
  eval "$2"
}

show "A whole pass, with its test" "cat DropAbs.td"
show "Its flag (a first run precompiles MLIR's headers)" \
  "rewright-opt --load DropAbs.td --help | grep -e --drop-abs | tr -s ' '"
show "Before" "cat abs.mlir"
show "After" "rewright-opt --load DropAbs.td --drop-abs --explain abs.mlir"
show "Batch-norm arithmetic, which mlir-opt leaves" "cat scale.mlir"
show "Folded by one of Rewright's own passes" \
  "rewright-opt --tosa-layerwise-constant-fold scale.mlir"
