include "rewright/Pass.td"

def ElideKrnlConstants : Pipeline<"elide-krnl-constants"> {
  let summary = "Drop the values of large Krnl constants, so that IR can be read";
  let description = [{
    `--elide-constants` for the Krnl stage: large values, of `krnl.global` or of
    any other op, become `dense_resource<__elided__>`. The result can be parsed
    and transformed, but not compiled.
  }];
  let steps = [Run<"elide-constants", forward = ["*"]>];
  let examples = [Example<[{
    func.func @constants() -> (memref<2xi8>, memref<5xi8>) {
      %a = krnl.global dense<[1, 2]> : tensor<2xi8> -> memref<2xi8>
      %b = krnl.global dense<[1, 2, 3, 4, 5]> : tensor<5xi8> -> memref<5xi8>
      return %a, %b : memref<2xi8>, memref<5xi8>
    }
  }], [{
    // CHECK: krnl.global dense<[1, 2]>
    // CHECK: krnl.global dense_resource<__elided__> : tensor<5xi8>
  }], "max-elements=4">];
}
