// A byte string that is never gathered in one place.

#ifndef REWRIGHT_ONNXIO_BYTES_H
#define REWRIGHT_ONNXIO_BYTES_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/raw_ostream.h"

namespace rewright::onnx {

/// Views pieces of memory that others own.
class Bytes {
public:
  struct Piece {
    llvm::StringRef bytes;
    uint64_t repeats;
  };

  Bytes() = default;
  explicit Bytes(llvm::StringRef bytes, uint64_t repeats = 1) {
    append({bytes, repeats});
  }

  void append(Piece piece) { pieces.push_back(piece); }

  /// Whether anything was appended, if only an empty piece.
  explicit operator bool() const { return !pieces.empty(); }

  llvm::ArrayRef<Piece> getPieces() const { return pieces; }

  /// Saturates.
  uint64_t size() const;

  /// The bytes in one piece; `storage` holds them if they were in several.
  llvm::StringRef flatten(std::string &storage) const;

  void write(llvm::raw_ostream &os) const;

private:
  llvm::SmallVector<Piece, 1> pieces;
};

} // namespace rewright::onnx

#endif // REWRIGHT_ONNXIO_BYTES_H
