include "rewright/Pass.td"
include "Krnl.td"

def PackKrnlConstants : CppPass<"pack-krnl-constants", "::mlir::ModuleOp"> {
  let summary = "Gather the large constants in one blob";
  let description = [{
    Moves the value of each `krnl.global` of more than `elision-threshold` elements
    into the module's attribute `krnl.constants`, and leaves its offset. Each value
    starts at a multiple of 64 bytes, and equal bytes are stored once, whatever
    their type. The blob goes into the library without passing through LLVM's
    optimizer, which sees only the small constants.

    With `move-to-file` the blob is written to a constants file instead. The library
    looks for a file of that name in its own folder, maps it, and refuses it if it
    was written for other constants.

    Elided constants are refused. So are more than 16 GiB, and new large constants
    in a module that is packed already.
  }];
  let options = [
    BoolOption<"move-to-file", false, "Write the blob to a file">,
    StringOption<"filename", "model.constants", "The file for move-to-file">,
    IntOption<"elision-threshold", 32, "The most elements that a constant keeps", min = 0>
  ];
  let statistics = [Statistic<"numShared", "shared", "Constants that repeat another">];
  let examples = [Example<[{
    func.func @f() -> (memref<3xi8>, memref<3xi8>, memref<1x3xi8>, memref<2xi8>) {
      %a = krnl.global dense<[1, 2, 3]> : tensor<3xi8> -> memref<3xi8>
      %b = krnl.global dense<[4, 5, 6]> : tensor<3xi8> -> memref<3xi8>
      %again = krnl.global dense<[[1, 2, 3]]> : tensor<1x3xi8> -> memref<1x3xi8>
      %small = krnl.global dense<[7, 8]> : tensor<2xi8> -> memref<2xi8>
      return %a, %b, %again, %small : memref<3xi8>, memref<3xi8>, memref<1x3xi8>, memref<2xi8>
    }
  }], [{
    // CHECK: krnl.constants = {{.*}} : tensor<67xui8>
    // CHECK: krnl.global at 0 -> memref<3xi8>
    // CHECK: krnl.global at 64 -> memref<3xi8>
    // CHECK: krnl.global at 0 -> memref<1x3xi8>
    // CHECK: krnl.global dense<[7, 8]>
  }], "elision-threshold=2">];
}
