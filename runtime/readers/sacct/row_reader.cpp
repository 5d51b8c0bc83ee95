#include "readers/sacct/row_reader.hpp"

#include <fmt/core.h>

#include <utility>

#include "readers/slurm/options/option_scanner.hpp"
#include "readers/submission.hpp"
#include "request/problems.hpp"
#include "schema/scan.hpp"
#include "support/input_limits.hpp"

namespace gpol::readers::sacct {
namespace {

// "sbatch" for "/usr/bin/sbatch -n 2 job.sh"; empty if it is no command that submits.
std::string_view submit_command(std::string_view line) {
  std::string_view command = slurm::take_until(line, ' ');
  command.remove_prefix(command.rfind('/') + 1);
  return command == "sbatch" || command == "srun" || command == "salloc" ? command : "";
}

// A value in a quoted cell, or in a line that a person wrote, may be between quotes.
std::string_view take_submitted_word(std::string_view& line) {
  line = slurm::trim(line);
  if (line.starts_with('\'') || line.starts_with('"')) {
    const std::size_t end = line.find(line[0], 1);
    if (end != std::string_view::npos && (end + 1 == line.size() || line[end + 1] == ' ')) {
      return std::exchange(line, line.substr(end + 1)).substr(1, end - 1);
    }
  }
  return slurm::take_until(line, ' ');
}

void set_if_missing(Request& request, Field field, std::string_view text) {
  if (!text.empty() && !request.has(field)) request.set_text(field, text);
}

}  // namespace

RowReader::Result RowReader::read(std::string_view line, Request& request) {
  request.clear();
  row_ = {};
  used_submit_line_ = false;
  if (line.size() > limits::kLineBytes) {
    request.problems.push_back(too_large("bytes in a line", limits::kLineBytes));
    return Result::Job;
  }
  if (std::ranges::none_of(line, slurm::is_digit)) {
    slurm::take(line, kByteOrderMark);
    if (line.find_first_not_of(header_.separator + " \t\"") == std::string_view::npos) {
      return Result::Blank;
    }
    if (const std::optional<Header> header = parse_header(line)) {
      return header == header_ ? Result::Blank : Result::OtherHeader;
    }
  }
  split_cells(line, header_.separator, cells_);
  if (std::optional<std::string> fault = read_row()) {
    request.problems.push_back(unreadable(std::move(*fault)));
    return Result::Job;
  }
  if (record_.is_step) return Result::Step;

  used_submit_line_ = read_submit_line(request);
  if (!used_submit_line_) {
    request.clear();
    if (!header_.has_resources()) {
      request.problems.push_back(unreadable("the row has no sbatch, srun or salloc line"));
      return Result::Job;
    }
    const std::string_view command = submit_command(row_[Column::SubmitLine]);
    read_options({}, !command.empty() && command != "sbatch", request);
  }
  add_owner(request);
  return Result::Job;
}

// sacct does not escape its separator, so a row with too many cells has it inside a free text. It
// is read if exactly one column can be the one, which it cannot where TRES lists hold it too.
std::optional<std::string> RowReader::read_row() {
  if (cells_.size() == header_.columns.size()) {
    row_.assign(header_, cells_, Column::Other);
    return read_record(header_, row_, record_);
  }
  std::vector<Column> fitting;
  const bool cuts_lists =
      header_.separator == "," && (header_.has(Column::ReqTres) || header_.has(Column::AllocTres));
  for (const Column wide : header_.columns) {
    if (cuts_lists || cells_.size() < header_.columns.size()) break;
    if (wide < Column::SubmitLine || wide == Column::Other) continue;
    row_.assign(header_, cells_, wide);
    const std::string_view typed = row_[Column::SubmitLine];
    if (read_record(header_, row_, record_)) continue;
    if (record_.is_step) return std::nullopt;
    if (typed.empty() || !submit_command(typed).empty()) fitting.push_back(wide);
  }
  if (fitting.size() == 1) {
    row_.assign(header_, cells_, fitting[0]);
    return read_record(header_, row_, record_);
  }
  row_ = {};
  return fmt::format(
      "the row has {} cells and the header {}{}", cells_.size(), header_.columns.size(),
      cells_.size() > header_.columns.size() ? "; give sacct a --delimiter that no value holds"
                                             : "");
}

bool RowReader::read_submit_line(Request& request) {
  std::string_view line = row_[Column::SubmitLine];
  const std::string_view command = submit_command(line);
  // Each component of a heterogeneous job has its own row, and all have the whole line.
  if (command.empty() || (record_.het_index != kUnset && header_.has_resources())) return false;
  const bool interactive = command != "sbatch";
  typed_.clear();
  slurm::take_until(line, ' ');
  while (!line.empty() && typed_.size() <= limits::kOptions) {
    typed_.push_back(take_submitted_word(line));
  }

  slurm::OptionScanner scanner(typed_, interactive, site_options_.names);
  bool wraps = false;
  for (slurm::GivenOption given; scanner.next(given);) wraps = wraps || given.name == "wrap";
  // A script may hold more options. So may the words after a --wrap, which has lost its quotes.
  const auto is_option = [](std::string_view word) { return word.starts_with('-'); };
  const bool is_whole = interactive || (wraps && std::ranges::none_of(scanner.rest(), is_option));
  const auto options = std::span(typed_).first(typed_.size() - scanner.rest().size());

  readers::read({.argv = options, .interactive = interactive, .site_options = site_options_},
                request);
  if (!is_whole) read_options(options, interactive, request);
  // Slurm took the job, so a refusal means that the line does not say what was typed.
  return !is_refused(request) || !header_.has_resources();
}

// `request` holds what `typed` says, if anything, and gains what the columns add.
void RowReader::read_options(std::span<const std::string_view> typed, bool interactive,
                             Request& request) {
  guessed_.clear();
  add_options(row_, record_, request, guessed_);
  words_.assign(guessed_.begin(), guessed_.end());
  words_.insert(words_.end(), typed.begin(), typed.end());
  readers::read({.argv = words_, .interactive = interactive, .site_options = site_options_},
                request);
  set_if_missing(request, Field::account, row_[Column::Account]);
  set_if_missing(request, Field::qos, row_[Column::Qos]);
  set_if_missing(request, Field::reservation, row_[Column::Reservation]);
  set_if_missing(request, Field::name, row_[Column::JobName]);
  set_if_missing(request, Field::comment, row_[Column::Comment]);
  // A star marks the user's default.
  if (!row_[Column::WcKey].starts_with('*')) {
    set_if_missing(request, Field::wckey, row_[Column::WcKey]);
  }
}

void RowReader::add_owner(Request& request) const {
  set_if_missing(request, Field::user, row_[Column::User]);
  set_if_missing(request, Field::default_account, row_[Column::Account]);
  set_if_missing(request, Field::work_dir, row_[Column::WorkDir]);
  if (!row_[Column::Group].empty()) request.set_item(Field::groups, row_[Column::Group]);
  request.set_number(Field::now, record_.submitted);
  request.set_number(Field::het_index, record_.het_index);
}

std::string_view RowReader::job_id() const {
  return row_[row_[Column::JobId].empty() ? Column::JobIdRaw : Column::JobId];
}

std::string_view RowReader::state() const {
  const std::string_view text = row_[Column::State];
  return text.substr(0, text.find_first_of(" +"));
}

}  // namespace gpol::readers::sacct
