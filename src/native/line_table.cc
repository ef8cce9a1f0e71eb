// Section 6.2 of DWARF 5 describes the program.
#include "native/line_table.h"

#include <dwarf.h>

#include <algorithm>
#include <optional>

#include "base/cursor.h"
#include "native/words.h"

namespace ingle::native {
namespace {

class LineProgram {
 public:
  LineProgram(std::string_view bytes, bool is_big_endian, const std::function<bool(uint64_t)>& is_code)
      : in_(bytes), is_big_endian_(is_big_endian), is_code_(is_code) {}

  std::vector<LineRow> run() && {
    if (!read_header()) return {};
    while (!in_.at_end()) {
      const uint64_t opcode = fixed(in_, 1);
      if (opcode >= first_special_) {
        state_.from += (opcode - first_special_) / line_range_ * step_;
        state_.line += line_base_ + static_cast<uint32_t>((opcode - first_special_) % line_range_);
        add_row();
      } else {
        opcode == 0 ? run_extended(Cursor(in_.sized_bytes())) : run_standard(opcode);
      }
    }
    return std::move(rows_);
  }

 private:
  static constexpr LineRow kStart = {.file = 1, .line = 1};

  uint64_t fixed(Cursor& in, size_t size) const {
    const std::string_view bytes = in.bytes(size);
    if (!is_big_endian_) return word_at(bytes, 0, size);
    uint64_t word = 0;
    for (const char byte : bytes) word = word << 8 | static_cast<uint8_t>(byte);
    return word;
  }

  // Modulo 2^32, as lines are counted.
  uint32_t signed_number() {
    const size_t before = in_.remaining();
    const uint64_t bits = in_.varint();
    const size_t width = 7 * (before - in_.remaining());
    return static_cast<uint32_t>(width == 0 || width > 32 ? bits : sign_extended(bits, static_cast<int>(width)));
  }

  // The names of files are left to libdw.
  bool read_header() {
    const uint64_t length = fixed(in_, 4);
    const bool is_wide = length == UINT32_MAX;
    in_ = Cursor(in_.bytes(is_wide ? fixed(in_, 8) : length));
    const uint64_t version = fixed(in_, 2);
    if (version >= 5) in_.bytes(2);  // The sizes of an address and of a segment's selector.
    Cursor header(in_.bytes(fixed(in_, is_wide ? 8 : 4)));
    step_ = fixed(header, 1);
    header.bytes(version >= 4 ? 2 : 1);  // Operations in an instruction, and whether rows are statements.
    line_base_ = static_cast<uint32_t>(sign_extended(fixed(header, 1), 8));
    line_range_ = fixed(header, 1);
    first_special_ = fixed(header, 1);
    operand_counts_ = header.bytes(first_special_ - 1);
    return !header.failed() && version >= 2 && version <= 5 && line_range_ != 0;
  }

  void run_standard(uint64_t opcode) {
    switch (opcode) {
      case DW_LNS_copy:
        add_row();
        break;
      case DW_LNS_advance_pc:
        state_.from += in_.varint() * step_;
        break;
      case DW_LNS_advance_line:
        state_.line += signed_number();
        break;
      case DW_LNS_set_file:
        state_.file = static_cast<uint32_t>(in_.varint());
        break;
      case DW_LNS_set_column:
        state_.column = static_cast<uint32_t>(in_.varint());
        break;
      case DW_LNS_const_add_pc:
        state_.from += (UINT8_MAX - first_special_) / line_range_ * step_;
        break;
      case DW_LNS_fixed_advance_pc:
        state_.from += fixed(in_, 2);
        break;
      default:
        for (auto count = static_cast<uint8_t>(operand_counts_[opcode - 1]); count > 0; --count) in_.varint();
    }
  }

  void run_extended(Cursor operation) {
    const uint64_t opcode = fixed(operation, 1);
    if (opcode == DW_LNE_set_address) state_.from = fixed(operation, operation.remaining());
    if (opcode != DW_LNE_end_sequence) return;
    add_row();
    state_ = kStart;
    open_row_.reset();
  }

  // Each row ends the one before.
  void add_row() {
    if (!open_row_) is_kept_ = is_code_(state_.from);
    if (open_row_ && is_kept_ && open_row_->from < state_.from) rows_.emplace_back(*open_row_).to = state_.from;
    open_row_ = state_;
  }

  Cursor in_;
  bool is_big_endian_;
  const std::function<bool(uint64_t)>& is_code_;
  uint64_t step_ = 0;
  uint32_t line_base_ = 0;
  uint64_t line_range_ = 0;
  uint64_t first_special_ = 0;
  std::string_view operand_counts_;  // Of the standard opcodes, from 1.
  LineRow state_ = kStart;
  std::optional<LineRow> open_row_;
  bool is_kept_ = false;  // The sequence in hand.
  std::vector<LineRow> rows_;
};

}  // namespace

LineTable::LineTable(std::string_view program, bool is_big_endian, const std::function<bool(uint64_t)>& is_code)
    : rows_(LineProgram(program, is_big_endian, is_code).run()) {
  std::stable_sort(rows_.begin(), rows_.end(), [](const LineRow& a, const LineRow& b) { return a.from < b.from; });
}

const LineRow* LineTable::row_at(uint64_t address) const {
  const auto after = std::upper_bound(rows_.begin(), rows_.end(), address,
                                      [](uint64_t place, const LineRow& row) { return place < row.from; });
  return after != rows_.begin() && address < std::prev(after)->to ? &*std::prev(after) : nullptr;
}

}  // namespace ingle::native
