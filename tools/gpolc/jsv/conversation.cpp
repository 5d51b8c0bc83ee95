// Grid Engine passes line breaks in a job's arguments on as they are, so a user can put what looks
// like protocol into our input. Three things give that away or undo it: a line out of place, input
// that goes on when the peer should be waiting, and our restating what was judged.
#include "jsv/conversation.hpp"

#include <algorithm>
#include <array>
#include <chrono>

#include "console.hpp"
#include "input.hpp"
#include "support/input_limits.hpp"
#include "support/text.hpp"

namespace gpol::jsv {
namespace {

// Grid Engine reads a line into 10,000 bytes, and a message into fewer, without checking either.
constexpr std::size_t kReplyBytes = 9000;
constexpr std::size_t kMessageBytes = 1000;
// How long a peer must stay silent to count as waiting for us.
constexpr std::chrono::milliseconds kSilence{20};

// Those that say what a job gets. The first three can be removed, so they are restated if absent.
constexpr auto kRestated = std::to_array<std::string_view>(
    {"l_hard", "masterq", "pe_name", "pe_min", "pe_max", "q_hard", "A", "P", "ar"});
constexpr std::size_t kRemovable = 3;

std::string message_line(std::string_view command, std::string_view message) {
  std::string text = printable(message);
  if (text.size() > kMessageBytes) {
    std::size_t end = kMessageBytes;
    while ((static_cast<unsigned char>(text[end]) & 0xC0) == 0x80) --end;
    text = text.substr(0, end) + "...";
  }
  return std::string(command) + " " + text + "\n";
}

// Takes the word at the start of `line`.
std::string_view take_word(std::string_view& line) {
  const std::string_view word = line.substr(0, line.find(' '));
  line.remove_prefix(std::min(word.size() + 1, line.size()));
  return word;
}

class Conversation {
 public:
  explicit Conversation(Verifier& verifier) : verifier_(verifier) {}

  void run() {
    for (bool first = true; const auto line = input_.next();) {
      if (line == "QUIT") return;
      if (line->empty()) continue;
      if (line != "START") {
        cli::print(message_line("ERROR", "expected START, not: " + std::string(*line)));
        continue;
      }
      // No user's text comes before the first START, and a live peer waits after it.
      if (first) live_ = !input_.has_more({});
      first = false;
      cli::print("STARTED\n");
      if (!take_job()) return;
    }
  }

 private:
  [[nodiscard]] bool peer_waits() { return !live_ || !input_.has_more(kSilence); }

  // False if the conversation is over.
  bool take_job() {
    job_.clear();
    flaw_.clear();
    bytes_ = 0;
    bool begun = false;
    while (const auto next = input_.next()) {
      const std::string line(*next);
      if (line == "QUIT" && peer_waits()) {
        if (begun) answer();
        return false;
      }
      if (begun || line != "BEGIN") take_line(begun ? "" : line);
      begun = line == "BEGIN";
      if (begun && peer_waits()) {
        answer();
        return true;
      }
    }
    return false;
  }

  void take_line(std::string_view line) {
    bytes_ += line.size();
    if (line.size() > limits::kStringBytes || bytes_ > limits::kScriptBytes) {
      flaw_ = "the job's parameters are longer than the limit of " +
              std::to_string(line.size() > limits::kStringBytes ? limits::kStringBytes
                                                                : limits::kScriptBytes) +
              " bytes";
      return;
    }
    const std::string_view command = take_word(line);
    if (command == "ENV") return;
    const std::string_view name = take_word(line);
    if (command != "PARAM" || !job_.emplace(name, line).second) {
      flaw_ = "an option or argument holds a line break, so the job cannot be verified";
    }
  }

  void answer() {
    Ruling ruling = flaw_.empty() ? verifier_.verify(job_) : Ruling{.refusal = flaw_};
    const bool master = job_["CONTEXT"] == "master";
    const std::string changes = ruling.refusal.empty() ? corrections(ruling, master && live_) : "";
    for (const std::string& message : ruling.messages)
      cli::print(message_line("LOG WARNING", message));
    // A client shows every LOG line to the user.
    if (master) {
      for (const std::string& record : ruling.records)
        cli::print(message_line("LOG WARNING", record));
    }
    if (!ruling.refusal.empty()) {
      cli::print(message_line("RESULT STATE REJECT", ruling.refusal));
    } else {
      cli::print(changes + (changes.empty() ? "RESULT STATE ACCEPT\n" : "RESULT STATE CORRECT\n"));
    }
  }

  // Refuses the job if a correction cannot be sent.
  std::string corrections(Ruling& ruling, bool restate) {
    for (const std::string_view name : kRestated) ruling.corrected.try_emplace(std::string(name));
    std::string lines;
    for (const auto& [name, value] : ruling.corrected) {
      const auto place =
          static_cast<std::size_t>(std::ranges::find(kRestated, name) - kRestated.begin());
      const bool restated = restate && place < (value.empty() ? kRemovable : kRestated.size());
      if (value == job_[name] && !restated) continue;
      if (value.size() > kReplyBytes) {
        ruling.refusal = "the job's " + name + " would be longer than Grid Engine can read; " +
                         "narrow the request, for instance to one GPU type";
      } else if (printable(value) != value) {
        ruling.refusal = "the job's " + name + " would hold a control character";
      }
      lines.append("PARAM ").append(name).append(value.empty() ? "" : " ").append(value) += '\n';
    }
    return lines;
  }

  Verifier& verifier_;
  cli::LineReader input_{"-", limits::kStringBytes};
  bool live_ = true;  // false for a conversation that was written down beforehand
  Parameters job_;
  std::string flaw_;
  std::size_t bytes_ = 0;
};

}  // namespace

void converse(Verifier& verifier) { Conversation(verifier).run(); }

}  // namespace gpol::jsv
