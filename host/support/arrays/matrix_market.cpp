// NIST's Matrix Market format. Its entries go column by column, or in any order, so they are held
// in memory.
#include <fmt/format.h>

#include <algorithm>

#include "host/support/arrays/cells.hpp"
#include "host/support/arrays/formats.hpp"
#include "host/support/lines.hpp"
#include "reference/numbers/choices.hpp"
#include "reference/numbers/counts.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

/// The limit counts the zeros of a sparse matrix too, since each is compared.
constexpr std::uint64_t most_matrix_elements = std::uint64_t{1} << 32;

class MatrixMarketReader : public ArrayReader {
 public:
  explicit MatrixMarketReader(ByteSource text) : lines_(std::move(text), "") {
    try {
      read_banner();
      read_entries();
    } catch (const InputError& error) {
      throw InputError(fmt::format("line {}: {}", lines_.number(), error.what()));
    }
    const auto by_position = [](const Entry& a, const Entry& b) { return a.position < b.position; };
    std::sort(entries_.begin(), entries_.end(), by_position);
    const auto twin =
        std::adjacent_find(entries_.begin(), entries_.end(),
                           [](const Entry& a, const Entry& b) { return a.position == b.position; });
    if (twin != entries_.end())
      throw InputError(fmt::format("it has the entry ({}, {}) twice", twin->position / columns_ + 1,
                                   twin->position % columns_ + 1));
  }

  void read(Numbers& numbers, std::size_t count) override {
    for (; count > 0 && position_ < rows_ * columns_; count -= lanes(), ++position_) {
      const Entry* entry = next_ < entries_.size() && entries_[next_].position == position_
                               ? &entries_[next_++]
                               : nullptr;
      for (std::size_t lane = 0; lane < lanes(); ++lane) {
        if (entry == nullptr) {
          numbers.add(0);
          continue;
        }
        const bool is_negated =
            entry->is_mirrored &&
            (symmetry_ == Symmetry::skew || (symmetry_ == Symmetry::hermitian && lane == 1));
        const double value = stored_.values[entry->first_value + lane];
        const int remainder = stored_.remainder(entry->first_value + lane);
        is_negated ? numbers.add(-value, -remainder) : numbers.add(value, remainder);
      }
    }
  }

 private:
  enum class Symmetry : std::uint8_t { general, symmetric, skew, hermitian };

  struct Entry {
    /// The entry's index in the matrix, counted row by row.
    std::uint64_t position;
    /// An index into `stored_`.
    std::uint32_t first_value;
    bool is_mirrored;
  };

  std::size_t lanes() const { return info.is_complex ? 2 : 1; }

  /// The words of the next line that is neither blank nor a comment. Empty at the end.
  std::vector<std::string_view> next_words() {
    while (const auto line = lines_.next()) {
      if (!trimmed(*line).empty() && !trimmed(*line).starts_with('%'))
        return first_cells(*line, ' ');
    }
    return {};
  }

  void read_banner() {
    const std::string banner = lower_case(lines_.next().value_or("").substr(0, 200));
    const std::vector<std::string_view> words = first_cells(banner, ' ');
    if (words.size() != 5 || words[1] != "matrix")
      throw InputError(
          "a Matrix Market file starts like '%%MatrixMarket matrix coordinate real general'");
    is_sparse_ = choose("format", words[2], {"array", "coordinate"}) == 1;
    choose("field", words[3],
           {"real", "double", "integer", "unsigned-integer", "complex", "pattern"});
    info.is_complex = words[3] == "complex";
    is_pattern_ = words[3] == "pattern" && is_sparse_;
    symmetry_ = static_cast<Symmetry>(
        choose("symmetry", words[4], {"general", "symmetric", "skew-symmetric", "hermitian"}));
  }

  static std::uint64_t number_up_to(std::string_view word, std::uint64_t least,
                                    std::uint64_t most) {
    const auto number = whole_text_as<std::uint64_t>(word);
    if (number && *number >= least && *number <= most) return *number;
    throw InputError(
        fmt::format("{} is not a whole number from {} to {}", in_quotes(word), least, most));
  }

  /// Returns how many entries follow.
  std::uint64_t read_size() {
    const std::vector<std::string_view> words = next_words();
    if (words.size() != (is_sparse_ ? 3 : 2))
      throw InputError(fmt::format("expected the number of rows{}",
                                   is_sparse_ ? ", columns and entries" : " and columns"));
    rows_ = number_up_to(words[0], 1, most_matrix_elements);
    columns_ = number_up_to(words[1], 1, most_matrix_elements);
    if (rows_ > most_matrix_elements / columns_)
      throw InputError("with its zeros, the matrix has more than the limit of 2^32 elements");
    if (symmetry_ != Symmetry::general && rows_ != columns_)
      throw InputError("a matrix with a symmetry must be square");
    info.shape = {rows_, columns_};
    if (info.is_complex) info.shape.push_back(2);
    if (is_sparse_) return number_up_to(words[2], 0, rows_ * columns_);
    return symmetry_ == Symmetry::general
               ? rows_ * columns_
               : rows_ * (symmetry_ == Symmetry::skew ? rows_ - 1 : rows_ + 1) / 2;
  }

  /// A dense matrix with a symmetry lists its lower triangle.
  std::uint64_t first_row_of(std::uint64_t column) const {
    return symmetry_ == Symmetry::general ? 0 : symmetry_ == Symmetry::skew ? column + 1 : column;
  }

  void read_entries() {
    const std::uint64_t count = read_size();
    const std::size_t indices = is_sparse_ ? 2 : 0;
    std::uint64_t row = first_row_of(0);
    std::uint64_t column = 0;
    for (std::uint64_t done = 0; done < count; ++done) {
      const std::vector<std::string_view> words = next_words();
      if (words.empty())
        throw InputError(fmt::format("it is cut short after {} of its {} entries", done, count));
      if (const std::size_t wanted = indices + (is_pattern_ ? 0 : lanes()); words.size() != wanted)
        throw InputError(
            fmt::format("it has {}, but an entry has {}", counted(words.size(), "value"), wanted));
      if (is_sparse_) {
        row = number_up_to(words[0], 1, rows_) - 1;
        column = number_up_to(words[1], 1, columns_) - 1;
      }
      add_entry(row, column, std::span(words).subspan(indices));
      if (++row == rows_) row = first_row_of(++column);
    }
    if (!next_words().empty())
      throw InputError(fmt::format("it has more than its {} entries", count));
  }

  void add_entry(std::uint64_t row, std::uint64_t column,
                 std::span<const std::string_view> values) {
    const auto first = static_cast<std::uint32_t>(stored_.size());
    if (is_pattern_) stored_.add(1);
    for (const std::string_view value : values) {
      if (value.find(',') != nowhere || !add_number(value, stored_, info.printed))
        throw InputError(fmt::format("{} is not a number that a double holds", in_quotes(value)));
    }
    if (stored_.size() > most_loaded_values)
      throw InputError("it has more than the limit of 2^28 values");
    entries_.push_back({row * columns_ + column, first, false});
    if (symmetry_ != Symmetry::general && row != column)
      entries_.push_back({column * columns_ + row, first, true});
  }

  Lines lines_;
  bool is_sparse_ = false;
  bool is_pattern_ = false;
  Symmetry symmetry_ = Symmetry::general;
  std::uint64_t rows_ = 0;
  std::uint64_t columns_ = 0;
  Numbers stored_;
  std::vector<Entry> entries_;
  std::size_t next_ = 0;
  std::uint64_t position_ = 0;
};

}  // namespace

std::unique_ptr<ArrayReader> matrix_market_reader(ByteSource source) {
  return std::make_unique<MatrixMarketReader>(std::move(source));
}

}  // namespace clprec
