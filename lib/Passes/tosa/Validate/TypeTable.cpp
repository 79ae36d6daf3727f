// MLIR's data file is two assignments of braced lists. Here they are assigned
// to objects that keep one op's rows: building upstream's maps of all ops takes
// longer than validating a network.

#include "TypeTable.h"

using namespace mlir;
using namespace mlir::tosa;
using namespace rewright::validation;

namespace {

/// The file says `anyOf` of profiles and `allOf` of extensions.
enum Quantifier { anyOf, allOf };

struct ListedRow {
  std::initializer_list<const TypeKey *> types;
  SpecificationVersion version;
};

template <typename Feature>
struct Group {
  std::initializer_list<Feature> features;
  std::initializer_list<ListedRow> rows;
  Quantifier quantifier = anyOf;
};

template <typename Feature>
struct ListedOp {
  const char *name;
  std::initializer_list<Group<Feature>> groups;
};

template <typename Feature>
struct RowCollector {
  void operator=(std::initializer_list<ListedOp<Feature>> ops) {
    for (const ListedOp<Feature> &op : ops)
      if (op.name == opName)
        for (const Group<Feature> &group : op.groups)
          for (const ListedRow &row : group.rows)
            add(row, group.features);
  }

  /// A row in both lists, as those of variables are, needs what both say.
  void add(const ListedRow &listed, ArrayRef<Feature> features) {
    auto types = llvm::to_vector<7>(llvm::make_pointee_range(listed.types));
    auto row = llvm::find_if(
        table, [&](const TypeRow &row) { return row.types == types; });
    if (row == table.end())
      row = table.insert(row, {types, {}});
    (row->requirement.*field).assign(features);
    row->requirement.version = listed.version;
  }

  StringRef opName;
  TypeTable &table;
  SmallVector<Feature, 2> Requirement::*field;
};

template <typename Class, unsigned width>
const TypeKey key = {TypeID::get<Class>(), width};

} // namespace

TypeTable rewright::validation::readTypeTable(StringRef opName) {
  // The names that the file leaves to whoever includes it.
  constexpr const TypeKey *boolT = &key<IntegerType, 1>,
                          *i4T = &key<IntegerType, 4>,
                          *i8T = &key<IntegerType, 8>,
                          *i16T = &key<IntegerType, 16>,
                          *i32T = &key<IntegerType, 32>,
                          *i48T = &key<IntegerType, 48>,
                          *i64T = &key<IntegerType, 64>,
                          *bf16T = &key<BFloat16Type, 16>,
                          *fp16T = &key<Float16Type, 16>,
                          *fp32T = &key<Float32Type, 32>,
                          *fp8e4m3T = &key<Float8E4M3FNType, 8>,
                          *fp8e5m2T = &key<Float8E5M2Type, 8>,
                          *fp8ue8m0T = &key<Float8E8M0FNUType, 8>,
                          *fp6e2m3T = &key<Float6E2M3FNType, 6>,
                          *fp6e3m2T = &key<Float6E3M2FNType, 6>,
                          *fp4e2m1T = &key<Float4E2M1FNType, 4>,
                          *mxint8T = &key<mxint8Type, 8>;
  TypeTable table;
  RowCollector<Profile> profileComplianceMap{opName, table,
                                             &Requirement::profiles};
  RowCollector<Extension> extensionComplianceMap{opName, table,
                                                 &Requirement::extensions};
#include "mlir/Dialect/Tosa/IR/TosaComplianceData.h.inc"
  return table;
}
