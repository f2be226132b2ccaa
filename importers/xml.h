// Streams an XML document through libxml2. It opens no file and no connection, whatever the document refers to: an
// external entity stays as the text "&name;".
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "importers/zip.h"

namespace mkb {

struct XmlAttribute {
  std::string_view name;
  std::string_view value;
};

// Empty if there is none of that name.
std::string_view xml_attribute(std::span<const XmlAttribute> attributes, std::string_view name);

// Names are local, and views last for one call. A handler may throw.
class XmlHandler {
 public:
  virtual ~XmlHandler() = default;
  virtual void start(std::string_view name, std::span<const XmlAttribute> attributes) = 0;
  virtual void end(std::string_view /*name*/) {}
  virtual void text(std::string_view /*piece*/) {}
};

// Throws Error, with the line, if the document is not well-formed or its entities expand without measure.
void parse_xml(const ByteStream& stream, XmlHandler& handler);

// An `encoding` overrides the one that the document declares.
void parse_xml(std::string_view bytes, XmlHandler& handler, const std::string& encoding = "");

// For a document that another parser will read: throws only the Error for passing a limit.
void check_xml_limits(std::string_view bytes);

}  // namespace mkb
