// Sets of ops, and the conditions on IR that are built from them.

#ifndef REWRIGHT_CONTRACTS_TD
#define REWRIGHT_CONTRACTS_TD

include "mlir/IR/OpBase.td"

// `where` narrows a set: a C++ expression over `::mlir::Operation *op`, which
// `that` puts into words for errors and docs ("have a constant input").
class OpSet<list<Dialect> dialectList, list<Op> opList, list<Op> exceptList,
            code where, string that> {
  list<Dialect> dialects = dialectList;
  list<Op> ops = opList;
  list<Op> exceptions = exceptList;
  code condition = where;
  string conditionSummary = that;
}

class Ops<list<Op> ops, code where = "", string that = "">
    : OpSet<[], ops, [], where, that>;

class Dialects<list<Dialect> dialects, list<Op> except = [], code where = "",
               string that = "">
    : OpSet<dialects, [], except, where, that>;

// The ops of any dialect for which `where` holds.
class AnyOps<code where, string that> : OpSet<[], [], [], where, that>;

// A condition on the ops nested in the op that a pass runs on.
class Need<list<OpSet> opSets, bit allowed> {
  list<OpSet> sets = opSets;
  bit only = allowed;
}

// No op is in one of the sets.
class No<list<OpSet> sets> : Need<sets, false>;

// Every op is in one of the sets.
class Only<list<OpSet> sets> : Need<sets, true>;

def StaticShapes : No<[AnyOps<"::rewright::hasDynamicShape(op)",
                              "have a dynamic shape">]>;

def RankedShapes : No<[AnyOps<"::rewright::hasUnrankedShape(op)",
                              "have an unranked shape">]>;

#endif // REWRIGHT_CONTRACTS_TD
