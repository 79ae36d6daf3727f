// The record classes for dialects. Ops, types, attributes, enums and interfaces
// are declared with upstream's classes; docs/dialects.md is the manual.

#ifndef REWRIGHT_DIALECT_TD
#define REWRIGHT_DIALECT_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/BuiltinAttributeInterfaces.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "rewright/Cpp.td"
include "rewright/Patterns.td"

// A dialect in the C++ namespace of its name, with every hook generated.
class GeneratedDialect<string dialectName> : Dialect {
  let name = dialectName;
  let cppNamespace = "::" # dialectName;
  let hasCanonicalizer = true;
  let hasConstantMaterializer = true;
  let useDefaultAttributePrinterParser = true;
  let useDefaultTypePrinterParser = true;

  // Statements at the end of `initialize()`, such as `addInterfaces<...>();`.
  code extraInitialize = "";
}

// Makes `--canonicalize` apply a `Pat`, `Pattern` or `CppPattern`:
//   def : Pat<(Toy_NegOp (Toy_NegOp $x)), (replaceWithValue $x)>, Canonical;
class Canonical;

// An op that holds a constant. Folders' results become ops of this kind.
class ConstantValueOp<Dialect dialect, string mnemonic, Attr attribute,
                      TypeConstraint type>
    : Op<dialect, mnemonic, [ConstantLike, Pure]> {
  let arguments = (ins attribute:$value);
  let results = (outs type:$result);
  let assemblyFormat = "$value attr-dict `:` type($result)";
  let hasFolder = true;
  let extraClassDefinition = [{
    ::mlir::OpFoldResult $cppClass::fold(FoldAdaptor) { return getValueAttr(); }
  }];
}

#endif // REWRIGHT_DIALECT_TD
