// C++ that a record file adds to its generated header. The headers of the ops
// and dialects that records name are found without this.

#ifndef REWRIGHT_CPP_TD
#define REWRIGHT_CPP_TD

// def : Include<"mlir/IR/Matchers.h">;
class Include<string path> {
  string header = path;
}

// Declarations for embedded C++ to call, by default in the passes' namespace:
// def : Declare<[{ bool isEven(::mlir::Value value); }]>;
class Declare<code declarations, string scope = ""> {
  code body = declarations;
  string cppNamespace = scope;
}

#endif // REWRIGHT_CPP_TD
