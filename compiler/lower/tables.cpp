// Lowers tables: a key is looked up as a row number, and each column is an array by that number.
#include <fmt/core.h>

#include <unordered_map>

#include "ir/inputs.hpp"
#include "load/sheet.hpp"
#include "lower/expressions.hpp"
#include "support/text.hpp"

namespace gpol::lower {
namespace {

constexpr std::size_t kLongestCellShown = 60;

using Cell = std::optional<Fraction>;  // a number, a truth or a handle

class TableReader {
 public:
  TableReader(Expressions& in, const check::DeclaredTable& declared, load::Files& files)
      : in_(in),
        table_(std::get<ast::Table>(in.stmt(declared.id).node)),
        files_(files),
        path_(files.beside(table_.file.span.file, table_.file.text)) {
    for (std::size_t i = 0; i < table_.columns.size(); ++i) {
      const check::DeclaredColumn& column = declared.columns[i];
      names_.push_back(table_.columns[i].name.text);
      forms_.push_back(input_of(column.type, column.unit, table_.columns[i].type));
      if (column.is_fraction) forms_.back().type = ir::InputType::Quantity;
    }
  }

  LoweredTable read() {
    const std::optional<std::string> text = files_.read(path_, table_.file.span);
    const load::Sheet sheet = text ? load::read_sheet(*text, names_) : load::Sheet{};
    if (!sheet.error.empty()) fail(sheet.error_line, sheet.error);
    for (const load::SheetRow& row : sheet.rows) add_row(row);

    Builder& build = in_.build;
    std::vector<Element> keys;
    keys.reserve(rows_.size());
    for (const Row& row : rows_) {
      keys.push_back(
          {build.constant(1), build.number(*row.cells[0]), build.number({std::ssize(keys), 1})});
    }
    LoweredTable lowered{build.collection(std::move(keys))};
    for (std::size_t i = 0; i < forms_.size(); ++i) lowered.columns.push_back(column(i));
    return lowered;
  }

 private:
  struct Row {
    std::size_t line = 0;
    std::vector<Cell> cells;
  };

  [[noreturn]] void fail(std::size_t line, std::string_view cause) const {
    throw Abandoned{{.code = Code::BadDataFile,
                     .message = fmt::format("{}:{}: {}", printable(path_), line, cause),
                     .labels = {{table_.file.span, ""}}}};
  }

  Cell read_cell(const load::SheetRow& row, std::size_t column) {
    const std::string& text = row.cells[column];
    if (text.empty()) return std::nullopt;
    std::array<std::int64_t, 3> slots{0, 0, 1};
    if (ir::read_input(forms_[column], text, slots.data(), in_.program.symbols, entries_)) {
      return Fraction{slots[1], slots[2]};
    }
    const bool is_grouped = text.find_first_not_of("0123456789.,") == std::string::npos &&
                            text.find(',') != std::string::npos;
    fail(row.line,
         fmt::format("{} must be {}, not \"{}\"{}", names_[column],
                     ir::describe_input(forms_[column]),
                     printable(text.substr(0, kLongestCellShown)),
                     is_grouped ? "; write a decimal point, and do not group digits" : ""));
  }

  void add_row(const load::SheetRow& written) {
    Row row{written.line};
    for (std::size_t i = 0; i < forms_.size(); ++i) row.cells.push_back(read_cell(written, i));
    if (!row.cells[0])
      fail(row.line, fmt::format("the row has no {}, which is the key", names_[0]));
    const auto [earlier, is_new] =
        row_of_key_.try_emplace(static_cast<std::int64_t>(row.cells[0]->numerator), rows_.size());
    if (is_new) {
      rows_.push_back(std::move(row));
    } else if (rows_[earlier->second].cells != row.cells) {
      fail(row.line, fmt::format("\"{}\" has other values on line {}",
                                 printable(written.cells[0].substr(0, kLongestCellShown)),
                                 rows_[earlier->second].line));
    }
  }

  LoweredColumn column(std::size_t which) const {
    LoweredColumn column;
    const auto within_limit = [&](Wide number, const Row& row) {
      if (number > ir::kMaxInput || number < -ir::kMaxInput) {
        fail(row.line,
             fmt::format("the figures of {} have too many digits between them; round them",
                         names_[which]));
      }
      return static_cast<std::int64_t>(number);
    };
    for (const Row& row : rows_) {
      const Wide own = row.cells[which].value_or(Fraction{}).denominator;
      column.denominator =
          within_limit(column.denominator / gcd(column.denominator, own) * own, row);
    }
    const bool is_time = forms_[which].unit.dimension == dimension_of("time");
    for (const Row& row : rows_) {
      const Fraction value = row.cells[which].value_or(Fraction{});
      column.given.values.push_back(row.cells[which] ? 1 : 0);
      column.values.values.push_back(
          within_limit(value.numerator * (column.denominator / value.denominator), row));
      column.is_unlimited.values.push_back(is_time && value == Fraction{kUnlimited, 1} ? 1 : 0);
    }
    return column;
  }

  Expressions& in_;
  const ast::Table& table_;
  load::Files& files_;
  std::string path_;
  std::vector<std::string> names_;
  std::vector<ir::Input> forms_;
  std::vector<Row> rows_;
  std::unordered_map<std::int64_t, std::size_t> row_of_key_;
  std::vector<ir::Entry> entries_;
};

}  // namespace

void Expressions::read_tables(load::Files& files) {
  for (const check::DeclaredTable& table : checked.tables) {
    tables_.push_back(TableReader(*this, table, files).read());
  }
}

Datum Expressions::lower_column(ExprId id) {
  const ExprId owner = expr(id).operands[0];
  const Datum row = lower(owner);
  const LoweredColumn& column = tables_[typed(owner).type.table].columns[typed(id).meaning.id];
  lowered_ += column.values.values.size() / 16;
  const auto in_row = [&](const ir::Table& table) {
    return program.graph.lookup(row.value, table);
  };
  const ir::Value given = build.both(row.given, in_row(column.given));
  const check::Kind kind = typed(id).type.kind;
  Datum cell = build.plain(in_row(column.values));
  if (kind == check::Kind::List) cell = build.run(cell.value, build.number({1, 1}));
  if (kind == check::Kind::Text)
    cell.value = build.select(given, cell.value, build.constant(kUnset));
  cell.denominator = build.constant(column.denominator);
  cell.infinity = in_row(column.is_unlimited);
  cell.given = given;
  cell.fault = row.fault;
  return cell;
}

}  // namespace gpol::lower
