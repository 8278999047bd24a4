// Row-major matrices and the views that pass them around.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <new>
#include <span>
#include <vector>

namespace poolwise {

// Starts every buffer on a cache line, so that no vector load straddles two.
template <typename T>
struct CacheLineAllocator {
  using value_type = T;
  static constexpr std::align_val_t kAlignment{64};

  CacheLineAllocator() = default;
  template <typename U>
  explicit CacheLineAllocator(const CacheLineAllocator<U>& /*other*/) {}
  T* allocate(std::size_t count) {
    return static_cast<T*>(::operator new(count * sizeof(T), kAlignment));
  }
  void deallocate(T* first, std::size_t /*count*/) { ::operator delete(first, kAlignment); }
  bool operator==(const CacheLineAllocator&) const = default;
};

template <typename T>
using AlignedVector = std::vector<T, CacheLineAllocator<T>>;

template <typename T>
class MatrixView {
 public:
  MatrixView() = default;
  MatrixView(T* data, std::size_t rows, std::size_t columns)
      : data_(data), rows_(rows), columns_(columns) {}
  // NOLINTNEXTLINE(google-explicit-constructor): adds const, as std::span does
  operator MatrixView<const T>() const { return {data_, rows_, columns_}; }

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  T* data() const { return data_; }
  std::span<T> cells() const { return {data_, rows_ * columns_}; }
  std::span<T> operator[](std::size_t row) const {
    assert(row < rows_);
    return {data_ + row * columns_, columns_};
  }
  MatrixView Rows(std::size_t begin, std::size_t end) const {
    assert(begin <= end && end <= rows_);
    return {data_ + begin * columns_, end - begin, columns_};
  }

 private:
  T* data_ = nullptr;
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
};

template <typename T>
class Matrix {
 public:
  Matrix() = default;
  Matrix(std::size_t rows, std::size_t columns, T fill = T{})
      : cells_(rows * columns, fill), rows_(rows), columns_(columns) {}

  MatrixView<T> view() { return {cells_.data(), rows_, columns_}; }
  MatrixView<const T> view() const { return {cells_.data(), rows_, columns_}; }
  // NOLINTBEGIN(google-explicit-constructor): a matrix passes as its view, as a vector does
  operator MatrixView<T>() { return view(); }
  operator MatrixView<const T>() const { return view(); }
  // NOLINTEND(google-explicit-constructor)

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  T* data() { return cells_.data(); }
  const T* data() const { return cells_.data(); }
  std::span<T> cells() { return cells_; }
  std::span<const T> cells() const { return cells_; }
  std::span<T> operator[](std::size_t row) { return view()[row]; }
  std::span<const T> operator[](std::size_t row) const { return view()[row]; }
  MatrixView<T> Rows(std::size_t begin, std::size_t end) { return view().Rows(begin, end); }
  MatrixView<const T> Rows(std::size_t begin, std::size_t end) const {
    return view().Rows(begin, end);
  }

  Matrix Take(std::span<const std::size_t> rows) const {
    Matrix taken(rows.size(), columns_);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      std::copy_n((*this)[rows[i]].begin(), columns_, taken[i].begin());
    }
    return taken;
  }
  Matrix Transposed() const {
    Matrix transposed(columns_, rows_);
    for (std::size_t row = 0; row < rows_; ++row) {
      for (std::size_t k = 0; k < columns_; ++k) transposed[k][row] = (*this)[row][k];
    }
    return transposed;
  }

 private:
  AlignedVector<T> cells_;
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
};

}  // namespace poolwise
