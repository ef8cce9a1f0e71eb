// As much of XML as S3's answers need: their values are the texts of elements that have no attributes or children.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ingle::s3 {

// The texts of the elements with that name, at any depth.
std::vector<std::string> xml_texts(std::string_view document, std::string_view name);

// The first of them, or nothing.
std::string xml_text(std::string_view document, std::string_view name);

// Whether the document ends by closing an element with that name, and so is whole and of that kind.
bool is_xml_of(std::string_view document, std::string_view root);

std::string xml_escaped(std::string_view text);

}  // namespace ingle::s3
