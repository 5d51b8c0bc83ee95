#include "lsp/server.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "console.hpp"
#include "formatter.hpp"
#include "lsp/addresses.hpp"
#include "lsp/completion.hpp"
#include "lsp/lookup.hpp"
#include "lsp/transport.hpp"
#include "lsp/workspace.hpp"

namespace gpol::lsp {
namespace {

using Json = nlohmann::json;

enum class ErrorCode {
  ParseError = -32700,
  InvalidRequest = -32600,
  MethodNotFound = -32601,
  InvalidParams = -32602,
  InternalError = -32603,
  ServerNotInitialized = -32002,
};

struct Refusal : std::runtime_error {
  Refusal(ErrorCode why, const std::string& message) : std::runtime_error(message), code(why) {}
  ErrorCode code;
};

void send(Json message) {
  message["jsonrpc"] = "2.0";
  write_message(message.dump(-1, ' ', false, Json::error_handler_t::replace));
}

Json error_member(ErrorCode code, const char* message) {
  return {{"code", code}, {"message", message}};
}

Json range_of(const Sources& sources, Span span) {
  const auto position = [&](std::uint32_t offset) {
    const Point point = point_at(sources, span.file, offset);
    return Json{{"line", point.line}, {"character", point.character}};
  };
  return {{"start", position(span.begin)}, {"end", position(span.end)}};
}

std::string uri_in(const Json& params) { return params.at("textDocument").at("uri"); }

std::uint32_t offset_in(const Json& params, const View& view) {
  const Json& position = params.at("position");
  return offset_of(view.policy->sources, view.file,
                   {position.at("line"), position.at("character")});
}

Json capabilities() {
  constexpr int kWholeText = 1;
  return {{"textDocumentSync", {{"openClose", true}, {"change", kWholeText}, {"save", true}}},
          {"completionProvider", {{"triggerCharacters", {".", "\""}}}},
          {"hoverProvider", true},
          {"definitionProvider", true},
          {"documentFormattingProvider", true}};
}

class Server {
 public:
  bool run() {
    while (const std::optional<std::string> body = read_message()) {
      const Json message = Json::parse(*body, nullptr, false);
      if (message.contains("method") && message["method"] == "exit") break;
      if (message.contains("id")) publish_changes();
      handle(message);
      // While the user types faster than the policy compiles, only the latest text is worth it.
      if (!message_is_waiting()) publish_changes();
    }
    return stage_ == Stage::ShutDown;
  }

 private:
  enum class Stage { New, Running, ShutDown };

  void handle(const Json& message) {
    const bool has_id = message.contains("id") && message["id"].is_primitive();
    if (!message.contains("method") || !message["method"].is_string()) {
      const ErrorCode code =
          message.is_discarded() ? ErrorCode::ParseError : ErrorCode::InvalidRequest;
      return send({{"id", has_id ? message["id"] : Json()},
                   {"error", error_member(code, "this is no request")}});
    }
    const Json none;
    const Json& params = message.contains("params") ? message["params"] : none;
    Json error;
    try {
      if (!has_id) return notice(message["method"], params);
      return send({{"id", message["id"]}, {"result", answer(message["method"], params)}});
    } catch (const Refusal& refusal) {
      error = error_member(refusal.code, refusal.what());
    } catch (const Json::exception& problem) {
      error = error_member(ErrorCode::InvalidParams, problem.what());
    } catch (const std::exception& problem) {
      error = error_member(ErrorCode::InternalError, problem.what());
    }
    if (has_id) return send({{"id", message["id"]}, {"error", error}});
    cli::warn(error["message"].get<std::string>());
  }

  void notice(const std::string& method, const Json& params) {
    if (stage_ != Stage::Running) return;
    if (method == "textDocument/didOpen") {
      workspace_.put(uri_in(params), params.at("textDocument").at("text"));
    } else if (method == "textDocument/didChange") {
      for (const Json& change : params.at("contentChanges"))
        workspace_.put(uri_in(params), change.at("text"));
    } else if (method == "textDocument/didClose") {
      workspace_.close(uri_in(params));
      publish(uri_in(params), Json::array());
    } else if (method == "textDocument/didSave" || method == "workspace/didChangeWatchedFiles") {
      workspace_.forget_compilations();
    } else {
      return;
    }
    changed_ = true;
  }

  Json answer(const std::string& method, const Json& params) {
    if (stage_ == Stage::New) {
      if (method != "initialize")
        throw Refusal(ErrorCode::ServerNotInitialized, "send initialize first");
      stage_ = Stage::Running;
      return {{"capabilities", capabilities()},
              {"serverInfo", {{"name", "gpolc"}, {"version", GPOL_VERSION}}}};
    }
    if (stage_ == Stage::ShutDown || method == "initialize")
      throw Refusal(ErrorCode::InvalidRequest, method + " comes too late");
    if (method == "shutdown") {
      stage_ = Stage::ShutDown;
      return nullptr;
    }
    if (method == "textDocument/completion") return completion(view_in(params), params);
    if (method == "textDocument/hover") return hover(view_in(params), params);
    if (method == "textDocument/definition") return definition(view_in(params), params);
    if (method == "textDocument/formatting") return formatting(view_in(params));
    throw Refusal(ErrorCode::MethodNotFound, method + " is not supported");
  }

  View view_in(const Json& params) {
    std::optional<View> view = workspace_.view(uri_in(params));
    if (!view) throw Refusal(ErrorCode::InvalidParams, uri_in(params) + " is not open");
    return std::move(*view);
  }

  static Json completion(const View& view, const Json& params) {
    const Completions found = complete(view, offset_in(params, view));
    const Json range = range_of(view.policy->sources, found.replaced);
    Json items = Json::array();
    for (const CompletionItem& item : found.items) {
      items.push_back({{"label", item.label},
                       {"kind", item.kind},
                       {"detail", item.detail},
                       {"documentation", item.doc},
                       {"textEdit", {{"range", range}, {"newText", item.label}}}});
    }
    return items;
  }

  static Json hover(const View& view, const Json& params) {
    const std::optional<Mention> name = name_at(view, offset_in(params, view));
    if (!name) return nullptr;
    std::string text = fmt::format("{}: {}", view.policy->sources.text(name->span), name->type);
    if (!name->doc.empty()) text += "\n\n" + name->doc;
    return {{"contents", {{"kind", "plaintext"}, {"value", text}}},
            {"range", range_of(view.policy->sources, name->span)}};
  }

  [[nodiscard]] Json definition(const View& view, const Json& params) const {
    const std::optional<Span> place = declaration_at(view, offset_in(params, view));
    return place ? location(view.policy->sources, *place) : Json();
  }

  static Json formatting(const View& view) {
    const Sources& sources = view.policy->sources;
    Diagnostics published_already;
    const std::optional<std::string> text = format_policy(sources, view.file, published_already);
    if (!text) return nullptr;
    if (*text == sources.text(view.file)) return Json::array();
    const Span whole{view.file, 0, static_cast<std::uint32_t>(sources.text(view.file).size())};
    return Json::array({{{"range", range_of(sources, whole)}, {"newText", *text}}});
  }

  [[nodiscard]] Json location(const Sources& sources, Span span) const {
    const std::optional<std::string> uri = workspace_.uri_of(sources, span.file);
    return uri ? Json{{"uri", *uri}, {"range", range_of(sources, span)}} : Json();
  }

  // A diagnostic from another file stands at the top of this one, and says where it is from.
  [[nodiscard]] Json describe(const View& view, const Diagnostic& diagnostic,
                              bool elsewhere) const {
    const Sources& sources = view.policy->sources;
    const Label first =
        diagnostic.labels.empty() ? Label{{view.file, 0, 0}, ""} : diagnostic.labels.front();
    std::string message =
        (elsewhere ? sources.location(first.span) + ": " : "") + diagnostic.message;
    if (!diagnostic.help.empty()) message += "\nhelp: " + diagnostic.help;
    Json related = Json::array();
    for (const Label& label : diagnostic.labels) {
      const Json place = location(sources, label.span);
      if (place.is_null() || (label.text.empty() && !elsewhere)) continue;
      related.push_back(
          {{"location", place}, {"message", label.text.empty() ? "here" : label.text}});
    }
    return {{"range", range_of(sources, elsewhere ? Span{view.file, 0, 0} : first.span)},
            {"severity", diagnostic.severity() == Severity::Error ? 1 : 2},
            {"code", spelling(diagnostic.code)},
            {"source", "gpolc"},
            {"message", message},
            {"relatedInformation", related}};
  }

  static void publish(const std::string& uri, const Json& diagnostics) {
    send({{"method", "textDocument/publishDiagnostics"},
          {"params", {{"uri", uri}, {"diagnostics", diagnostics}}}});
  }

  void publish_changes() {
    if (!std::exchange(changed_, false)) return;
    for (const auto& [path, document] : workspace_.documents()) {
      const std::optional<View> view = workspace_.view(document.uri);
      if (!view) continue;
      Json found = Json::array();
      bool told_of_others = false;
      for (const Diagnostic& diagnostic : view->policy->diagnostics) {
        const bool elsewhere =
            !diagnostic.labels.empty() && diagnostic.labels.front().span.file != view->file;
        if (elsewhere &&
            (diagnostic.severity() != Severity::Error || std::exchange(told_of_others, true)))
          continue;
        found.push_back(describe(*view, diagnostic, elsewhere));
      }
      publish(document.uri, found);
    }
  }

  Workspace workspace_;
  Stage stage_ = Stage::New;
  bool changed_ = false;
};

}  // namespace

bool serve() { return Server().run(); }

}  // namespace gpol::lsp
