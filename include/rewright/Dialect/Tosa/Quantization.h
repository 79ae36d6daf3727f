// From real scales to TOSA's integer rescaling. docs/quantization.md is the
// manual.

#ifndef REWRIGHT_DIALECT_TOSA_QUANTIZATION_H
#define REWRIGHT_DIALECT_TOSA_QUANTIZATION_H

#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "llvm/Support/Error.h"

#include <optional>

namespace rewright {

enum class MultiplierWidth : uint8_t { Bits16 = 16, Bits32 = 32 };

/// The scale `multiplier / 2^shift`.
struct FixedPointScale {
  int32_t multiplier;
  int32_t shift;

  bool operator==(const FixedPointScale &) const = default;
};

/// The nearest scale that `tosa.rescale` takes: the multiplier is not negative
/// and as large as fits, and the shift lies in [2, 62]. Nothing if `scale` is
/// negative, NaN, or too large: about 2^29 for 32 bits and 2^13 for 16.
std::optional<FixedPointScale>
computeMultiplierAndShift(double scale,
                          MultiplierWidth width = MultiplierWidth::Bits32);

/// The same for each channel; nothing if any scale has none.
std::optional<llvm::SmallVector<FixedPointScale>>
computeMultipliersAndShifts(llvm::ArrayRef<double> scales,
                            MultiplierWidth width = MultiplierWidth::Bits32);

/// The scales that take a convolution's accumulator to its result: input scale
/// times weight scale over result scale, for each scale of the weights. Takes
/// tensor or element types. Nothing unless all are uniformly quantized, and the
/// input and the result per tensor.
std::optional<llvm::SmallVector<double>>
computeAccumulatorScales(mlir::Type input, mlir::Type weight,
                         mlir::Type result);

struct RescaleOptions {
  /// One scale, or one for each index of the last axis.
  llvm::SmallVector<double> scales = {1.0};

  /// In the range of the storage type, so 128 and not -128 for `u8`. By default
  /// the zero point of a type that is quantized per tensor, and otherwise 0.
  std::optional<int64_t> inputZeroPoint = std::nullopt;
  std::optional<int64_t> outputZeroPoint = std::nullopt;

  mlir::tosa::RoundingMode rounding = mlir::tosa::RoundingMode::SINGLE_ROUND;
};

/// A `tosa.rescale` that is known to be valid but not yet built, so that a
/// pattern can give up before it has changed anything.
class Rescale {
public:
  /// Chooses the multiplier's width and the signedness from the types. The
  /// error says which rule of the specification the request breaks.
  static llvm::Expected<Rescale> get(mlir::TensorType input,
                                     mlir::TensorType result,
                                     const RescaleOptions &options = {});

  /// Builds the op and its constants. `input` has the type given to `get`.
  mlir::Value build(mlir::OpBuilder &builder, mlir::Location loc,
                    mlir::Value input) const;

private:
  Rescale() = default;

  mlir::TensorType resultType;
  llvm::SmallVector<FixedPointScale> scales;
  MultiplierWidth width = MultiplierWidth::Bits32;
  int64_t inputZeroPoint = 0;
  int64_t outputZeroPoint = 0;
  mlir::tosa::RoundingMode rounding = mlir::tosa::RoundingMode::SINGLE_ROUND;
};

} // namespace rewright

#endif // REWRIGHT_DIALECT_TOSA_QUANTIZATION_H
