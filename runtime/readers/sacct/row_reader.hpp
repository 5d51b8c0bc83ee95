// Reads a row of `sacct -P` output as the request that most plainly explains it.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "readers/sacct/record.hpp"

namespace gpol::readers::sacct {

// One for each thread.
class RowReader {
 public:
  enum class Result {
    Job,  // or, if the request has an Unreadable problem, no telling what
    Step,
    Blank,        // only separators, or the header again
    OtherHeader,  // so the rows after it have other columns
  };

  // `site_options` must outlive the reader.
  RowReader(Header header, SiteOptions site_options)
      : header_(std::move(header)), site_options_(site_options) {}

  // Clears `request` and fills it. The accessors below refer to `line`.
  Result read(std::string_view line, Request& request);

  [[nodiscard]] std::string_view job_id() const;
  // "CANCELLED" for "CANCELLED by 1234".
  [[nodiscard]] std::string_view state() const;
  // Each task of an array has a row of its own once it starts.
  [[nodiscard]] std::int64_t array_tasks() const { return record_.array_tasks; }
  [[nodiscard]] bool has_unread_date() const {
    return record_.submitted == kUnset && !row_[Column::Submit].empty();
  }
  [[nodiscard]] bool used_submit_line() const { return used_submit_line_; }

 private:
  std::optional<std::string> read_row();
  bool read_submit_line(Request& request);
  void read_options(std::span<const std::string_view> typed, bool interactive, Request& request);
  void add_owner(Request& request) const;

  Header header_;
  SiteOptions site_options_;
  std::vector<std::string_view> cells_;
  Row row_;
  Record record_;
  bool used_submit_line_ = false;
  std::vector<std::string_view> typed_;
  std::vector<std::string> guessed_;
  std::vector<std::string_view> words_;
};

}  // namespace gpol::readers::sacct
