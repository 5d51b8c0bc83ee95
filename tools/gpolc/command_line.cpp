// The only file that includes CLI11, which is slow to compile.
#include "command_line.hpp"

#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include <algorithm>

#include "console.hpp"
#include "support/text.hpp"

namespace gpol::cli {
namespace {

class CommandParser final : public Options {
 public:
  explicit CommandParser(const CommandEntry& entry)
      : app_(entry.summary, fmt::format("gpolc {}", entry.name)) {
    app_.set_help_flag("-h,--help", "Show this help");
    app_.allow_extras();
  }

  void flag(const char* names, bool& target, const char* help) override {
    app_.add_flag(names, target, help);
  }
  void option(const char* names, const char* value, std::optional<std::string>& target,
              const char* help) override {
    const auto store = [&target](const std::string& text) { target = text; };
    app_.add_option_function<std::string>(names, store, help)->type_name(value);
  }
  void option(const char* names, const char* value, std::vector<std::string>& target,
              const char* help) override {
    app_.add_option(names, target, help)->type_name(value)->allow_extra_args(false);
  }
  void number(const char* names, std::int64_t& target, const char* help) override {
    app_.add_option(names, target, help)
        ->check(CLI::Range(std::int64_t{0}, std::int64_t{INT64_MAX}).description(""))
        ->type_name("N")
        ->capture_default_str();
  }
  void choice(const char* names, const std::vector<std::string>& choices, std::string& target,
              const char* help) override {
    target = choices.front();
    app_.add_option(names, target, help)
        ->check(CLI::IsMember(choices).description(""))
        ->type_name(CLI::detail::join(choices, "|"));
  }
  void argument(const char* name, std::string& target, const char* help) override {
    app_.add_option(name, target, help)->required()->option_text(" ");
  }
  void arguments(const char* name, std::vector<std::string>& target, const char* help) override {
    app_.add_option(name, target, help)->required()->option_text("...");
  }
  void rest(const char* name, std::vector<std::string>& target, const char* help) override {
    rest_ = &target;
    rest_name_ = name;
    footer_ = fmt::format("Last of all:\n  {:<28}{}\n\n", "-- " + rest_name_, help) + footer_;
  }
  void example(const char* line) override {
    if (footer_.find("Examples:") == std::string::npos) footer_ += "Examples:";
    footer_ += fmt::format("\n  {}", line);
  }

  // False if it printed help.
  bool parse(std::vector<std::string> words) {
    const auto dashes = std::ranges::find(words, "--");
    if (rest_ != nullptr && dashes != words.end()) {
      rest_->assign(dashes + 1, words.end());
      words.erase(dashes, words.end());
    }
    std::ranges::reverse(words);
    try {
      app_.footer(footer_)->parse(words);
    } catch (const CLI::CallForHelp&) {
      print(app_.help());
      return false;
    } catch (const CLI::ParseError& error) {
      refuse_extras();
      refuse(error.what());
    }
    refuse_extras();
    return true;
  }

 private:
  [[noreturn]] void refuse(const std::string& message) const {
    throw Failure(fmt::format("{} (see {} --help)", message, app_.get_name()));
  }

  void refuse_extras() const {
    for (const std::string& word : app_.remaining()) {
      if (word == "--") continue;
      std::vector<std::string> known;
      for (const CLI::Option* option : app_.get_options()) {
        for (const std::string& name : option->get_lnames()) known.push_back("--" + name);
      }
      std::string message =
          fmt::format("{} '{}'", word.starts_with('-') ? "unknown option" : "unexpected", word);
      if (const auto meant = closest(word.substr(0, word.find('=')), known)) {
        message += fmt::format("; did you mean {}?", *meant);
      } else if (rest_ != nullptr) {
        message += fmt::format("; {} go after --", rest_name_);
      }
      refuse(message);
    }
  }

  CLI::App app_;
  std::string footer_;
  std::string rest_name_;
  std::vector<std::string>* rest_ = nullptr;
};

std::string overview(const std::vector<CommandEntry>& commands) {
  std::string text =
      "Checks and runs gpol policies for GPU clusters.\n"
      "Usage: gpolc COMMAND [OPTIONS]\n\nCommands:\n";
  for (const CommandEntry& entry : commands) {
    text += fmt::format("  {:<10}{}\n", entry.name, entry.summary);
  }
  return text +
         "\nOptions:\n"
         "  -h, --help  Show this help; after a command, show its options\n"
         "  --version   Show the version\n"
         "\nExamples:\n"
         "  gpolc check site.gpol\n"
         "  gpolc eval site.gpol -- --gpus=1 --cpus-per-task=8\n"
         "\nExit status: 0 fine or accepted; 1 findings, rejected or different; 2 could not do "
         "the job.\n";
}

}  // namespace

Exit run_command_line(const std::vector<CommandEntry>& commands, std::vector<std::string> words) {
  if (words.empty()) {
    print_aside(overview(commands));
    return Exit::Failed;
  }
  if (words[0] == "help" && words.size() > 1) words = {words[1], "--help"};
  const std::string name = words[0];
  if (name == "--version") {
    print("gpolc " GPOL_VERSION "\n");
    return Exit::Fine;
  }
  if (name == "--help" || name == "-h" || name == "help") {
    print(overview(commands));
    return Exit::Fine;
  }

  std::vector<std::string> known;
  for (const CommandEntry& entry : commands) {
    known.emplace_back(entry.name);
    if (name != entry.name) continue;
    const std::unique_ptr<Command> command = entry.make();
    CommandParser parser(entry);
    command->describe(parser);
    return parser.parse({words.begin() + 1, words.end()}) ? command->run() : Exit::Fine;
  }
  const auto meant = closest(name, known);
  throw Failure(fmt::format("unknown command '{}'{} (see gpolc --help)", name,
                            meant ? fmt::format("; did you mean {}?", *meant) : ""));
}

}  // namespace gpol::cli
