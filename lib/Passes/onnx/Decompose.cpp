#include "rewright/Passes/onnx/Decompose.td.h"

#include "Decompose/Expansion.h"
#include "mlir/Rewrite/PatternApplicator.h"
#include "rewright/Dialect/ONNX/ShapeInference.h"
#include "rewright/OnnxIO/Functions.h"
#include "rewright/Support/Dialect.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;
using namespace rewright::onnx::decompose;

static Rule findRule(const Schema &schema) {
  static const Rules rules = [] {
    Rules all;
    for (auto add : {addElementwiseRules, addReduceRules, addNormalizationRules,
                     addAttentionRules, addShapeRules})
      add(all);
    return all;
  }();
  return rules.lookup(schema.name);
}

namespace {
/// Notes a replacement instead of making it, so that it can still be dropped.
struct Proposal : PatternRewriter {
  explicit Proposal(MLIRContext *context) : PatternRewriter(context) {}

  using PatternRewriter::replaceOp;
  void replaceOp(Operation *, ValueRange values) override {
    results.assign(values.begin(), values.end());
  }

  SmallVector<Value> results;
};

class Decomposer {
public:
  Decomposer(const FrozenRewritePatternSet &patterns,
             const DenseSet<const Schema *> &chosen, int64_t maxOps)
      : patterns(patterns), applicator(patterns), chosen(chosen),
        maxOps(maxOps) {
    applicator.applyDefaultCostModel();
  }

  bool isCandidate(Operation *op) const;

  /// Decomposes `op`, and the ops that this gives. No rule leads back to its
  /// own op, so the depth is that of the definitions.
  void decompose(Operation *op);

  int64_t count = 0;

private:
  SmallVector<Value> propose(Operation *op);
  bool accept(ArrayRef<Operation *> built) const;

  const FrozenRewritePatternSet &patterns;
  PatternApplicator applicator;
  const DenseSet<const Schema *> &chosen;
  int64_t maxOps;
};
} // namespace

bool Decomposer::isCandidate(Operation *op) const {
  const Schema *schema = getSchema(op);
  return chosen.contains(schema) &&
         (findRule(*schema) || hasFunctionBody(op) ||
          patterns.getOpSpecificNativePatterns().contains(op->getName()));
}

/// Builds the replacement before `op`, and gives a value for each result that
/// is not omitted. Empty if there is none.
SmallVector<Value> Decomposer::propose(Operation *op) {
  Proposal proposal(op->getContext());
  SmallVector<Value> &results = proposal.results;
  if (Rule rule = findRule(*getSchema(op))) {
    Expansion expansion(proposal, op);
    for (Expr result : rule(expansion))
      results.push_back(result.value);
    if (expansion.hasFailed)
      return {};
  } else if (failed(applicator.matchAndRewrite(op, proposal)) &&
             failed(expandFunctionBody(proposal, op))) {
    return {};
  }
  if (results.size() < op->getNumResults())
    return {};
  results.truncate(op->getNumResults());
  for (auto [result, value] : llvm::zip_equal(op->getResults(), results))
    value = isNone(result) ? nullptr : value;
  return results;
}

/// Erases the ops between `previous` and `op` that `results` do not need, and
/// gives the others, last first.
static SmallVector<Operation *> prune(Operation *previous, Operation *op,
                                      ArrayRef<Value> results) {
  auto isResult = [&](Value value) {
    return llvm::is_contained(results, value);
  };
  SmallVector<Operation *> needed;
  for (Operation *next = op->getPrevNode(); next != previous;) {
    Operation *each = std::exchange(next, next->getPrevNode());
    if (each->use_empty() && llvm::none_of(each->getResults(), isResult))
      each->erase();
    else
      needed.push_back(each);
  }
  return needed;
}

static bool lacksRank(Type type) {
  return isa<UnknownType, UnrankedTensorType>(type);
}

/// Whether the ops are few enough and valid. Completes their types.
bool Decomposer::accept(ArrayRef<Operation *> built) const {
  auto isComputed = [](Operation *op) {
    return !op->hasTrait<OpTrait::ConstantLike>();
  };
  if (maxOps != 0 && llvm::count_if(built, isComputed) > maxOps)
    return false;
  return llvm::all_of(llvm::reverse(built), [](Operation *op) {
    return isValidQuietly(op) &&
           (llvm::none_of(op->getResultTypes(), lacksRank) ||
            succeeded(inferTypes(op)));
  });
}

void Decomposer::decompose(Operation *op) {
  if (!isCandidate(op) ||
      llvm::any_of(op->getOperandTypes(), llvm::IsaPred<UnknownType>))
    return;
  Operation *previous = op->getPrevNode();
  SmallVector<Value> results = propose(op);
  SmallVector<Operation *> built = prune(previous, op, results);
  if (results.empty() || !accept(built)) {
    prune(previous, op, {});
    return;
  }

  OpBuilder builder(op);
  for (auto [result, value] : llvm::zip_equal(op->getResults(), results)) {
    if (value && llvm::is_contained(built, value.getDefiningOp()))
      if (Type type = refineType(result.getType(), value.getType()))
        value.setType(type);
    if (!result.use_empty())
      result.replaceAllUsesWith(value ? value : getNone(builder));
  }
  op->erase();
  ++count;
  for (Operation *each : llvm::reverse(built))
    each->walk([&](Operation *inner) { decompose(inner); });
}

LogicalResult Decompose::run(func::FuncOp function) {
  for (const std::string &name : llvm::concat<std::string>(*keep, *only))
    if (!findSchema(name))
      return emitError(function.getLoc())
             << "--decompose-onnx is given '" << name
             << "', which is no ONNX operator";
  DenseSet<const Schema *> chosen;
  for (const std::string &name : only)
    chosen.insert(findSchema(name));
  if (only.empty())
    chosen.insert_range(llvm::make_pointer_range(getSchemas()));
  for (const std::string &name : keep)
    chosen.erase(findSchema(name));

  RewritePatternSet patterns(function.getContext());
  populateDecompositionPatterns(patterns);
  FrozenRewritePatternSet frozen(std::move(patterns));
  Decomposer decomposer(frozen, chosen, maxOps);

  WalkResult search = function.walk([&](Operation *op) {
    return decomposer.isCandidate(op) &&
                   llvm::any_of(op->getOperandTypes(), lacksRank)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  if (search.wasInterrupted() && failed(inferFunctionTypes(function)))
    return failure();
  function.walk([&](Operation *op) { decomposer.decompose(op); });
  numDecomposed += decomposer.count;
  return success();
}
