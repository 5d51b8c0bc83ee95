// What Slurm's client does with the options of one component: it takes them in rising order of
// precedence, settles those that exclude each other, and fills in the rest.
#pragma once

#include <array>
#include <bitset>
#include <optional>
#include <string>
#include <string_view>

#include "readers/slurm/options/option_scanner.hpp"
#include "request/writer.hpp"

namespace gpol::readers::slurm {

// Where an option stands. The command line has neither.
struct Origin {
  std::size_t line = 0;       // of the script
  std::string_view variable;  // of the environment

  // "line 3: ", to go before a message.
  [[nodiscard]] std::string label() const;
};

class Client {
 public:
  explicit Client(Request& request) : request_(request) {}

  // Starts a later component of a heterogeneous job from the one before.
  void inherit(const Request& previous);
  // The value must stay valid until finish().
  void apply(const GivenOption& given, const Origin& origin);
  void finish();

 private:
  // A value that is read once it is known to be the last.
  struct Pending {
    std::string_view text;
    bool from_environment = false;

    [[nodiscard]] bool is_given() const { return text.data() != nullptr; }
  };
  static constexpr std::array kListFields{
      Field::partitions,      Field::gpus,          Field::gpus_per_node, Field::gres,
      Field::gpus_per_socket, Field::gpus_per_task, Field::array,         Field::licenses,
      Field::nodelist,        Field::exclude};

  // Each returns how to write the value if it is malformed, and otherwise nothing.
  std::string_view apply_value(const GivenOption& given, bool from_environment);
  std::string_view apply_number(Field field, std::optional<std::int64_t> number,
                                std::string_view form);
  std::string_view apply_nodes(std::string_view value);
  std::string_view apply_layout(std::string_view value);
  std::string_view apply_sharing(const GivenOption& given);
  std::string_view apply_gres_flags(std::string_view value);
  Pending& pending(Field field);

  // In settle.cpp.
  void settle_memory();
  void settle_hint();
  void settle_tasks_per_gpu();
  void read_lists();
  void read_list(Field field, std::string_view text);
  void read_tres_per_task();
  void fill();
  [[nodiscard]] bool is_typed(Field field) const;

  Request& request_;
  std::bitset<kFields.size()> from_environment_;
  std::array<Pending, kListFields.size()> lists_;
  Pending hint_;
  Pending tres_per_task_;
  std::string_view sharing_;     // an option that no field holds
  std::string_view gres_flags_;  // if they are more than enforce-binding
  // These may not fit their fields until the client has done its sums.
  std::int64_t tasks_per_node_ = kUnset;
  std::int64_t cpus_per_task_ = kUnset;
  std::int64_t tasks_per_tres_ = kUnset;
  bool has_layout_ = false;
};

// The options that no field holds.

// Adds one to other_options, in place of an earlier value.
void pass_on(Request& request, std::string_view name, std::optional<std::string_view> value);
// How to write the value, if it is one that the client checks and it is malformed.
std::string_view check_passed_value(std::string_view name, std::string_view value);
void check_passed_conflicts(Request& request);

}  // namespace gpol::readers::slurm
