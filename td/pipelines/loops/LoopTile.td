include "rewright/Pass.td"

def LoopTile : Pipeline<"loop-tile"> {
  let summary = "Tile affine loop nests";
  let description = [{
    Runs upstream's `--affine-loop-tile` on the perfect nests at the top level of
    each function. Tiles are 32 wide by default, where upstream's default leaves
    them at 1 for any nest that fits its cache.

    A nest is left alone if a dependence may run backwards along one of its loops,
    if it is not rectangular, if it has `iter_args`, or if it touches memory other
    than by `affine.load` and `affine.store` on memrefs that do not overlap.
    Different arguments of a function are taken not to.
  }];
  let options = [
    IntListOption<"tile-sizes", [32, 32, 32],
                  "Tile sizes, outermost first, and 4 for further loops; "
                  "if empty, 'cache-size' decides", 1, 1048576>,
    IntOption<"tile-size", 0, "One size for all loops; 0 for 'tile-sizes'", 0,
              1048576>,
    IntOption<"cache-size", 512, "KiB of cache to tile for, if no size is set", 1,
              1073741824>
  ];
  let steps = [
    Run<"prepare-loops", "before=tile">,
    Run<"affine-loop-tile", forward = ["*"]>,
    Run<"remove-loop-fences">
  ];
  let examples = [Example<[{
    func.func @transpose(%in: memref<64x96xf32>, %out: memref<96x64xf32>) {
      affine.for %i = 0 to 64 {
        affine.for %j = 0 to 96 {
          %x = affine.load %in[%i, %j] : memref<64x96xf32>
          affine.store %x, %out[%j, %i] : memref<96x64xf32>
        }
      }
      return
    }
  }], [{
    // CHECK: affine.for %{{.*}} = 0 to 64 step 32
    // CHECK-NEXT: affine.for %{{.*}} = 0 to 96 step 32
    // CHECK-NEXT: affine.for
    // CHECK-NEXT: affine.for
  }]>];
}
