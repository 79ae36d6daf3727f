// The ONNX dialect, less the ops that python/onnx_tablegen makes from the
// schemas. docs/onnx.md describes the IR.

#ifndef REWRIGHT_DIALECTS_ONNX_TD
#define REWRIGHT_DIALECTS_ONNX_TD

include "mlir/IR/TensorEncoding.td"
include "rewright/Dialect.td"

def : Include<"mlir/IR/TensorEncoding.h">;
def : Include<"rewright/Dialect/ONNX/Dim.h">;
def : Include<"rewright/Dialect/ONNX/Traits.h">;
def : Include<"rewright/Dialect/ONNX/Types.h">;

def ONNX_Dialect : GeneratedDialect<"onnx"> {
  let summary = "The operators of ONNX, at every supported opset";
  let cppNamespace = "::rewright::onnx";

  // Attributes in a dictionary are stored by name, so bytecode stays readable
  // when an opset adds one. They also compile much faster than properties.
  let usePropertiesForAttributes = 0;

  let extraInitialize = "indexSchemas(); listDataTypes();";
  let extraClassDeclaration = [{
    // All generated ops share one syntax.
    std::optional<ParseOpHook>
    getParseOperationHook(::llvm::StringRef name) const override;
    ::llvm::unique_function<void(::mlir::Operation *, ::mlir::OpAsmPrinter &)>
    getOperationPrinter(::mlir::Operation *op) const override;

    ::llvm::DenseMap<::mlir::OperationName, const Schema *> schemas;
    ::llvm::SmallVector<::mlir::Type> dataTypes;

  private:
    void indexSchemas();
    void listDataTypes();
  }];
}

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

class ONNX_Type<string name, string typeMnemonic, string text>
    : TypeDef<ONNX_Dialect, name> {
  let mnemonic = typeMnemonic;
  let summary = text;
}

class ONNX_Container<string name, string typeMnemonic, string text>
    : ONNX_Type<name, typeMnemonic, text> {
  let parameters = (ins "::mlir::Type":$elementType);
  let assemblyFormat = "`<` $elementType `>`";
}

def ONNX_UnknownType
    : ONNX_Type<"Unknown", "unknown", "The type of a value of which nothing is known">;
def ONNX_StringType : ONNX_Type<"String", "string", "An element of a string tensor">;
def ONNX_SequenceType : ONNX_Container<"Sequence", "seq", "A sequence of values">;
def ONNX_OptionalType : ONNX_Container<"Optional", "optional", "A value or nothing">;
def ONNX_SparseType : ONNX_Container<"Sparse", "sparse", "The sparse form of a tensor">;

def ONNX_MapType : ONNX_Type<"Map", "map", "A map from integers or strings to values"> {
  let parameters = (ins "::mlir::Type":$keyType, "::mlir::Type":$valueType);
  let assemblyFormat = "`<` $keyType `,` $valueType `>`";
}

def ONNX_ForeignType : ONNX_Type<"Foreign", "opaque", "A type that a runtime defines"> {
  let parameters = (ins StringRefParameter<>:$domain, StringRefParameter<>:$typeName);
  let assemblyFormat = "`<` $domain `,` $typeName `>`";
}

//===----------------------------------------------------------------------===//
// Attributes
//===----------------------------------------------------------------------===//

def ONNX_DimsParameter : AttrParameter<"Dims", "one for each `?`", "::llvm::ArrayRef<Dim>">;

def ONNX_DimsAttr : AttrDef<ONNX_Dialect, "Dims",
                            [DeclareAttrInterfaceMethods<VerifiableTensorEncoding>]> {
  let mnemonic = "dims";
  let summary = "The encoding that gives a tensor's dynamic extents in symbols";
  let description = [{
    `tensor<?x?x8x?xf32, #onnx.dims<batch, 2*seq + 1, ?>>`. A name in quotes is
    one symbol, whatever it holds.
  }];
  let parameters = (ins ONNX_DimsParameter:$dims);
  let hasCustomAssemblyFormat = true;
}

def ONNX_RefAttr : AttrDef<ONNX_Dialect, "Ref"> {
  let mnemonic = "ref";
  let summary = "In a function, the caller's attribute of this name and kind";
  let parameters = (ins StringRefParameter<>:$attribute, "int64_t":$kind);
  let assemblyFormat = "`<` $attribute `,` $kind `>`";
}

// Unlike upstream's I64Attr and F32Attr, these read as `int64_t` and `float`.
def ONNX_IntAttr : TypedSignlessIntegerAttrBase<I64, "int64_t", "integer"> {
  let convertFromStorage = "$_self.getInt()";
}

def ONNX_FloatAttr : FloatAttrBase<F32, "float"> {
  let returnType = "float";
  let convertFromStorage = "$_self.getValue().convertToFloat()";
}

//===----------------------------------------------------------------------===//
// The classes of the generated ops
//===----------------------------------------------------------------------===//

class ONNX_Trait<string name> : NativeOpTrait<name> {
  let cppNamespace = "::rewright::onnx";
}

class ONNX_SchemaOp<string mnemonic, list<Trait> traits>
    : Op<ONNX_Dialect, mnemonic, traits # [ONNX_Trait<"FollowsSchema">]> {
  // Each further builder would be compiled some 200 times; see Builder.h.
  let skipDefaultBuilders = true;
  let builders = [
    OpBuilder<(ins "::mlir::TypeRange":$types, "::mlir::ValueRange":$operands,
        CArg<"::llvm::ArrayRef<::mlir::NamedAttribute>", "{}">:$attributes), [{
      buildSchemaOp($_state, types, operands, attributes, }] # !size(regions) # ");">
  ];
}

// For an op without regions, the trait says "no effects" without an interface.
class ONNX_PureOp<string mnemonic> : ONNX_SchemaOp<mnemonic, [RecursiveMemoryEffects]>;

// The op may be erased when it is unused, but not merged with its like.
class ONNX_HasFreshResults {
  code extraClassDeclaration = [{
    void getEffects(Effects &effects) { addFreshResults(getOperation(), effects); }
  }];
}

class ONNX_RandomOp<string mnemonic>
    : ONNX_SchemaOp<mnemonic, [MemoryEffectsOpInterface]>, ONNX_HasFreshResults;

//===----------------------------------------------------------------------===//
// Hand-written ops
//===----------------------------------------------------------------------===//

def ONNX_ConstantOp : Op<ONNX_Dialect, "Constant",
                         [ConstantLike, Pure, AllTypesMatch<["value", "output"]>]> {
  let summary = "An initializer, or a Constant node of any dense form";
  let arguments = (ins ElementsAttr:$value);
  let results = (outs AnyStaticShapeTensor:$output);
  let assemblyFormat = "attr-dict $value";
  let hasFolder = true;
}

def ONNX_NoneOp : Op<ONNX_Dialect, "None", [ConstantLike, Pure]> {
  let summary = "Stands for an omitted input";
  let results = (outs NoneType:$none);
  let assemblyFormat = "attr-dict";
  let hasFolder = true;
}

def ONNX_YieldOp : Op<ONNX_Dialect, "yield", [Pure, Terminator]> {
  let summary = "Gives the outputs of a graph, a subgraph or a function";
  let description = [{
    Unlike `func.return`, it takes values whose types say more or less than the
    function's result types.
  }];
  let arguments = (ins Variadic<AnyType>:$outputs);
  let assemblyFormat = "attr-dict ($outputs^ `:` type($outputs))?";
  let hasVerifier = true;
}

def ONNX_CustomOp : Op<ONNX_Dialect, "Custom", [MemoryEffectsOpInterface]>,
                    ONNX_HasFreshResults {
  let summary = "A node that passes do not interpret";
  let description = [{
    An op without a schema at the model's opset, a call of the local function
    `callee`, or a node that refers to the attributes of its function. `graphs`
    names the attribute that each region came from, with `[]` after a list's.
  }];
  let arguments = (ins Variadic<AnyType>:$inputs, StrAttr:$domain,
      StrAttr:$op_type, OptionalAttr<DictionaryAttr>:$node_attrs,
      OptionalAttr<StrAttr>:$overload, OptionalAttr<FlatSymbolRefAttr>:$callee,
      OptionalAttr<StrArrayAttr>:$graphs);
  let results = (outs Variadic<AnyType>:$outputs);
  let regions = (region VariadicRegion<SizedRegion<1>>:$bodies);
  let assemblyFormat = [{
    $domain $op_type `(` $inputs `)` ($node_attrs^)? attr-dict-with-keyword
    `:` functional-type($inputs, $outputs) $bodies
  }];
  let hasVerifier = true;
}

include "ONNXOps.td.inc"

//===----------------------------------------------------------------------===//
// For patterns
//===----------------------------------------------------------------------===//

def ONNX_IsNone : Constraint<CPred<"::rewright::onnx::isNone($0)">>;

// A nested result op needs a type: (returnType (ONNX_UnrankedLike $x)).
def ONNX_UnrankedLike : NativeCodeCall<"::rewright::onnx::getUnrankedLike($0)">;

#endif // REWRIGHT_DIALECTS_ONNX_TD
