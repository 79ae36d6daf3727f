// C++ that a record file adds to its generated header. The headers of the ops
// and dialects that records name are found without this.

#ifndef REWRIGHT_CPP_TD
#define REWRIGHT_CPP_TD

// def : Include<"mlir/IR/Matchers.h">;
class Include<string path> {
  string header = path;
}

// Declarations in the file's namespace, for embedded C++ to call:
// def : Declare<[{ bool isEven(::mlir::Value value); }]>;
class Declare<code declarations> {
  code body = declarations;
}

#endif // REWRIGHT_CPP_TD
