#include "support/diagnostic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "support/text.hpp"
#include "support/utf8.hpp"

namespace gpol {
namespace {

// Of a longer line, only this many bytes around its first label are shown.
constexpr std::size_t kShownBytes = 160;

// The labels of one source line.
struct Excerpt {
  FileId file = 0;
  std::uint32_t line = 0;
  std::vector<const Label*> labels;
};

struct Underline {
  std::size_t column = 0;
  std::size_t width = 1;
  const Label* label = nullptr;
};

std::string visible_source(std::string_view text) {
  std::string spaced;
  for (const char letter : text)
    spaced.append(letter == '\t' ? 4 : 1, letter == '\t' ? ' ' : letter);
  return printable(spaced);
}

std::size_t character_start(std::string_view text, std::size_t at) {
  while (at > 0 && at < text.size() && (text[at] & 0xC0) == 0x80) --at;
  return at;
}

class DiagnosticRenderer {
 public:
  DiagnosticRenderer(const Diagnostic& diagnostic, const Sources& sources, bool colour)
      : diagnostic_(diagnostic), sources_(sources), colour_(colour) {}

  std::string render() {
    const std::vector<Excerpt> excerpts = group_labels();
    for (const Excerpt& excerpt : excerpts) {
      gutter_ = std::max(gutter_, std::to_string(excerpt.line).size());
    }
    const char* kind = diagnostic_.severity() == Severity::Error ? "error" : "warning";
    out_ = paint(severity_style(), fmt::format("{}[{}]", kind, spelling(diagnostic_.code))) +
           paint("1", ": " + printable(diagnostic_.message)) + '\n';
    for (std::size_t index = 0; index < excerpts.size(); ++index) {
      const Excerpt& excerpt = excerpts[index];
      if (index == 0 || excerpt.file != excerpts[index - 1].file) {
        const Label& label = index == 0 ? diagnostic_.labels.front() : *excerpt.labels.front();
        out_ += fmt::format("{:{}}{} {}\n", "", gutter_, paint(kFrame, index == 0 ? "-->" : ":::"),
                            printable(sources_.location(label.span)));
        row("", "");
      } else if (excerpt.line > excerpts[index - 1].line + 1) {
        out_ += paint(kFrame, "...") + '\n';
      }
      write_excerpt(excerpt);
    }
    write_help();
    return out_;
  }

 private:
  static constexpr std::string_view kFrame = "1;34";

  [[nodiscard]] std::string_view severity_style() const {
    return diagnostic_.severity() == Severity::Error ? "1;31" : "1;33";
  }
  [[nodiscard]] bool is_primary(const Label* label) const {
    return label == diagnostic_.labels.data();
  }
  [[nodiscard]] std::string paint(std::string_view style, std::string_view text) const {
    return colour_ ? fmt::format("\033[{}m{}\033[0m", style, text) : std::string(text);
  }
  [[nodiscard]] std::string paint(const Label* label, std::string_view text) const {
    return paint(is_primary(label) ? severity_style() : kFrame, text);
  }

  void row(std::string_view number, std::string_view content) {
    out_ += paint(kFrame, fmt::format("{:>{}} |", number, gutter_));
    if (!content.empty()) (out_ += ' ') += content;
    out_ += '\n';
  }

  // In source order, the file of the first label first.
  [[nodiscard]] std::vector<Excerpt> group_labels() const {
    std::vector<const Label*> labels;
    labels.reserve(diagnostic_.labels.size());
    for (const Label& label : diagnostic_.labels) labels.push_back(&label);
    std::ranges::sort(labels, {}, [this](const Label* label) {
      const Span span = label->span;
      return std::tuple(span.file != diagnostic_.labels.front().span.file, span.file, span.begin,
                        label);
    });
    std::vector<Excerpt> excerpts;
    for (const Label* label : labels) {
      const FileId file = label->span.file;
      const std::uint32_t line = sources_.position(file, label->span.begin).line;
      if (excerpts.empty() || excerpts.back().file != file || excerpts.back().line != line) {
        excerpts.push_back({file, line, {}});
      }
      excerpts.back().labels.push_back(label);
    }
    return excerpts;
  }

  void write_excerpt(const Excerpt& excerpt) {
    std::string_view text = sources_.line(excerpt.file, excerpt.line);
    const auto offset_in = [&](std::string_view part, std::size_t offset) {
      const auto start = static_cast<std::size_t>(part.data() - sources_.text(excerpt.file).data());
      return std::clamp(offset, start, start + part.size()) - start;
    };
    std::string before;
    std::string after;
    if (text.size() > kShownBytes) {
      const std::size_t first = offset_in(text, excerpt.labels.front()->span.begin);
      if (first > kShownBytes / 2) {
        text.remove_prefix(character_start(text, first - kShownBytes / 4));
        before = "...";
      }
      if (text.size() > kShownBytes) {
        text = text.substr(0, character_start(text, kShownBytes));
        after = "...";
      }
    }
    row(std::to_string(excerpt.line), before + visible_source(text) + after);

    const auto column = [&](std::size_t offset) {
      return before.size() + utf8::width(visible_source(text.substr(0, offset_in(text, offset))));
    };
    std::vector<Underline> underlines;
    for (const Label* label : excerpt.labels) {
      const std::size_t begin = column(label->span.begin);
      underlines.push_back({begin, std::max(column(label->span.end), begin + 1) - begin, label});
    }
    write_underlines(std::move(underlines));
  }

  // Underlines share a row while they and their texts fit.
  void write_underlines(std::vector<Underline> pending) {
    while (!pending.empty()) {
      std::vector<Underline> later;
      std::string content;
      std::size_t used = 0;
      for (const Underline& underline : pending) {
        if (underline.column < used) {
          later.push_back(underline);
          continue;
        }
        std::string marks(underline.width, is_primary(underline.label) ? '^' : '-');
        if (!underline.label->text.empty()) marks += ' ' + printable(underline.label->text);
        content.append(underline.column - used, ' ') += paint(underline.label, marks) + ' ';
        used = underline.column + utf8::width(marks) + 1;
      }
      row("", content.substr(0, content.find_last_not_of(' ') + 1));
      pending = std::move(later);
    }
  }

  void write_help() {
    std::string_view rest = diagnostic_.help;
    for (bool first = true; !rest.empty(); first = false) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(rest.size(), line.size() + 1));
      const std::string lead = first ? paint(kFrame, "=") + paint("1", " help:") : "       ";
      out_ += fmt::format("{:{}} {} {}\n", "", gutter_, lead, printable(line));
    }
  }

  const Diagnostic& diagnostic_;
  const Sources& sources_;
  bool colour_;
  std::size_t gutter_ = 2;
  std::string out_;
};

}  // namespace

std::string_view spelling(Code code) {
  static constexpr std::array kSpellings{
#define GPOL_DIAGNOSTIC(code, name) code,
#include "support/diagnostics.def"
#undef GPOL_DIAGNOSTIC
  };
  return kSpellings[static_cast<std::size_t>(code)];
}

bool has_errors(const Diagnostics& diagnostics) {
  return std::ranges::any_of(
      diagnostics, [](const Diagnostic& found) { return found.severity() == Severity::Error; });
}

std::string render(const Diagnostic& diagnostic, const Sources& sources, bool colour) {
  return DiagnosticRenderer(diagnostic, sources, colour).render();
}

}  // namespace gpol
