#include "store/s3/xml.h"

#include <fmt/core.h>

#include <charconv>
#include <optional>

#include "base/text.h"

namespace ingle::s3 {
namespace {

// What stands between & and ;
std::optional<uint32_t> code_of(std::string_view entity) {
  constexpr std::pair<std::string_view, char> kNamed[] = {
      {"amp", '&'}, {"lt", '<'}, {"gt", '>'}, {"quot", '"'}, {"apos", '\''}};
  for (const auto& [name, character] : kNamed) {
    if (entity == name) return character;
  }
  if (!entity.starts_with('#')) return {};
  const bool is_hex = entity.starts_with("#x");
  entity.remove_prefix(is_hex ? 2 : 1);
  uint32_t code = 0;
  const auto [end, error] = std::from_chars(entity.begin(), entity.end(), code, is_hex ? 16 : 10);
  return error == std::errc() && end == entity.end() ? std::optional(code) : std::nullopt;
}

std::string unescaped(std::string_view text) {
  constexpr size_t kLongestEntity = 12;
  std::string out;
  while (!text.empty()) {
    const size_t end = text[0] == '&' ? text.substr(0, kLongestEntity).find(';') : std::string_view::npos;
    const std::optional<uint32_t> code =
        end != std::string_view::npos ? code_of(text.substr(1, end - 1)) : std::nullopt;
    code ? append_utf8(out, *code) : out.push_back(text[0]);
    text.remove_prefix(code ? end + 1 : 1);
  }
  return out;
}

}  // namespace

std::vector<std::string> xml_texts(std::string_view document, std::string_view name) {
  const std::string opening = fmt::format("<{}>", name);
  const std::string closing = fmt::format("</{}>", name);
  std::vector<std::string> texts;
  for (size_t start = document.find(opening); start != std::string_view::npos; start = document.find(opening)) {
    document.remove_prefix(start + opening.size());
    const size_t end = document.find(closing);
    if (end == std::string_view::npos) break;
    texts.push_back(unescaped(document.substr(0, end)));
    document.remove_prefix(end);
  }
  return texts;
}

std::string xml_text(std::string_view document, std::string_view name) {
  std::vector<std::string> texts = xml_texts(document, name);
  return texts.empty() ? "" : std::move(texts.front());
}

bool is_xml_of(std::string_view document, std::string_view root) {
  return trim(document).ends_with(fmt::format("</{}>", root));
}

std::string xml_escaped(std::string_view text) {
  std::string out;
  for (const char c : text) out += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : std::string(1, c);
  return out;
}

}  // namespace ingle::s3
