#include "importers/data.h"

#include <fmt/core.h>

#include <istream>

#include "codec/json.h"
#include "importers/outline.h"
#include "importers/text.h"
#include "importers/xml.h"
#include "schema/error.h"
#include "schema/text.h"

namespace mkb {
namespace {

class XmlOutliner : public XmlHandler {
 public:
  void start(std::string_view name, std::span<const XmlAttribute> attributes) override {
    outline.open(name);
    starts_.push_back(text_.size());
    for (const XmlAttribute& attribute : attributes) {
      outline.open(attribute_name_.assign("@").append(attribute.name));
      outline.value(attribute.value);
      outline.close();
    }
  }
  void text(std::string_view piece) override {
    const bool leading = text_.size() == starts_.back();
    if (leading && trimmed(piece).empty()) return;
    if (text_.size() - starts_.back() <= kMaxValueBytes) text_ += clipped(piece, 2 * kMaxValueBytes);
  }
  void end(std::string_view) override {
    outline.value(std::string_view(text_).substr(starts_.back()));
    outline.close();
    text_.resize(starts_.back());
    starts_.pop_back();
  }

  DataOutline outline;

 private:
  std::string text_;            // of all the open elements, end to end
  std::vector<size_t> starts_;  // of each one's
  std::string attribute_name_;
};

// As a stream, so that the parser can stop after one document and go on to the next.
class TextBuffer : public std::streambuf {
 public:
  explicit TextBuffer(std::string_view text) {
    char* begin = const_cast<char*>(text.data());
    setg(begin, begin, begin + text.size());
  }
  size_t offset() const { return gptr() - eback(); }
};

class JsonOutliner {
 public:
  explicit JsonOutliner(std::string_view text) : text_(text), buffer_(text) {}

  std::vector<Element> read() {
    std::istream stream(&buffer_);
    while (Json::sax_parse(stream, this, Json::input_format_t::json, /*strict=*/false, /*ignore_comments=*/true)) {
      ++documents_;
    }
    return outline_.take();
  }

  bool null() { return scalar(""); }
  bool boolean(bool value) { return scalar(value ? "true" : "false"); }
  bool number_integer(int64_t value) { return scalar(std::to_string(value)); }
  bool number_unsigned(uint64_t value) { return scalar(std::to_string(value)); }
  bool number_float(double, const std::string& spelling) { return scalar(spelling); }
  bool string(const std::string& value) { return scalar(value); }
  bool binary(const Json::binary_t&) { return true; }
  bool key(const std::string& name) {
    outline_.open(name);
    return true;
  }
  bool start_object(size_t) { return enter(Place::object); }
  bool start_array(size_t) {
    enter(Place::first_item);
    outline_.mark_repeated();
    return true;
  }
  bool end_object() { return leave(); }
  bool end_array() { return leave(); }

  bool parse_error(size_t, const std::string&, const Json::exception& error) {
    std::string_view cause = json_complaint(error);
    if (places_.empty() && cause.find("unexpected end of input") != std::string_view::npos) return false;
    // The parser counts lines from the start of the current document.
    if (const size_t colon = cause.find(": "); colon != std::string_view::npos) cause.remove_prefix(colon + 2);
    if (cause.ends_with("invalid literal"))
      cause = "a value must be a number, true, false, null or text in double quotes; NaN is none";
    if (cause.find("unexpected '}'") != std::string_view::npos ||
        cause.find("unexpected ']'") != std::string_view::npos) {
      cause = "a bracket closes too early, or after a last comma";
    }
    const bool cut = buffer_.offset() == text_.size() && !text_.ends_with('}') && !text_.ends_with(']');
    throw Error(Fault::invalid,
                fmt::format("The JSON is not valid at line {}: {}. {}.", line_at(text_, buffer_.offset() - 1), cause,
                            cut || cause.find("end of input") != std::string_view::npos
                                ? "The file may have been cut short: export it again"
                                : "Correct it there"));
  }

 private:
  enum class Place { object, first_item, later_item };

  void begin_value() {
    if (places_.empty() ? documents_ > 0 : places_.back() == Place::later_item) outline_.repeat();
    if (!places_.empty() && places_.back() == Place::first_item) places_.back() = Place::later_item;
  }
  bool end_value() {
    if (!places_.empty() && places_.back() == Place::object) outline_.close();
    return true;
  }
  bool scalar(std::string_view text) {
    begin_value();
    outline_.value(text);
    return end_value();
  }
  bool enter(Place place) {
    begin_value();
    places_.push_back(place);
    check_json_depth(places_.size());
    return true;
  }
  bool leave() {
    places_.pop_back();
    return end_value();
  }

  std::string_view text_;
  TextBuffer buffer_;
  DataOutline outline_;
  std::vector<Place> places_;
  size_t documents_ = 0;
};

}  // namespace

Schema read_xml_data(const Input& input) {
  XmlOutliner handler;
  parse_xml(input.bytes, handler, input.options.encoding);
  return {.elements = handler.outline.take()};
}

Schema read_json_data(const Input& input) {
  Schema schema;
  std::string encoding = input.options.encoding;
  if (encoding.empty()) encoding = schema.guessed["encoding"] = detect_encoding(input.bytes);
  const std::string decoded = encoding == "UTF-8" ? "" : decode_text(input.bytes, encoding);
  schema.elements = JsonOutliner(encoding == "UTF-8" ? input.bytes : decoded).read();
  if (schema.elements.empty()) {
    throw Error(Fault::invalid, R"(The JSON has no named properties. Write its records as objects: [{"name": …}].)");
  }
  return schema;
}

}  // namespace mkb
