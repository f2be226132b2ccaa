#include "importers/xml.h"

#include <fmt/core.h>
#include <libxml/HTMLparser.h>
#include <libxml/SAX2.h>
#include <libxml/parser.h>

#include <exception>
#include <mutex>
#include <vector>

#include "importers/text.h"
#include "schema/error.h"
#include "schema/text.h"

namespace mkb {
namespace {

constexpr size_t kFreeEntityBytes = size_t{8} << 20;  // beyond which entities may add ten bytes for each one read
constexpr int kMaxAttributes = 4096;  // or namespaces in scope. libxml2 compares each with all the others.

[[noreturn]] void refuse_expansion() {
  throw Error(Fault::too_large,
              "The XML's default attributes or entities expand to many times its size. Write their text out.");
}

void check_attributes(int count) {
  if (count > kMaxAttributes) {
    throw Error(Fault::too_large,
                fmt::format("An XML element has more than {} attributes or namespaces. Make them child elements.",
                            kMaxAttributes));
  }
}

std::string_view xml_view(const xmlChar* text) { return text == nullptr ? "" : reinterpret_cast<const char*>(text); }

struct XmlRun {
  const ByteStream& stream;
  XmlHandler& handler;
  std::exception_ptr failure;
  std::vector<XmlAttribute> attributes;
  size_t read_bytes = 0;
  size_t entity_bytes = 0;
  size_t depth = 0;
  bool exhausted = false;
  const xmlParserCtxt* main_parser = nullptr;

  void charge(size_t bytes) {
    entity_bytes += bytes;
    if (entity_bytes > kFreeEntityBytes + 10 * read_bytes) refuse_expansion();
  }

  // Runs a step for libxml2, which no exception may cross. An entity has a parser of its own, so each is stopped.
  template <typename Step>
  static void guard(void* context, const Step& step) {
    auto* parser = static_cast<xmlParserCtxt*>(context);
    auto& run = *static_cast<XmlRun*>(parser->_private);
    try {
      if (!run.failure) return step(run);
    } catch (...) {
      run.failure = std::current_exception();
    }
    xmlStopParser(parser);
  }
};

int read_xml_bytes(void* context, char* buffer, int size) {
  auto& run = *static_cast<XmlRun*>(context);
  try {
    if (run.failure) return 0;
    // While a tag is being read, only the room for its attributes tells their number: five places each, and doubled.
    if (run.main_parser != nullptr)
      check_attributes(std::max(run.main_parser->maxatts / 11, run.main_parser->nsNr / 2));
    const size_t got = run.stream({buffer, static_cast<size_t>(size)});
    run.read_bytes += got;
    run.exhausted = got == 0;
    return static_cast<int>(got);
  } catch (...) {
    run.failure = std::current_exception();
    return 0;
  }
}

void on_xml_start(void* context, const xmlChar* name, const xmlChar*, const xmlChar*, int, const xmlChar**, int count,
                  int defaulted, const xmlChar** fields) {
  XmlRun::guard(context, [&](XmlRun& run) {
    check_attributes(count);
    run.charge(static_cast<size_t>(defaulted) * (count / 8 + 1));
    run.attributes.clear();
    // Each has five fields: its name, prefix and namespace, and the two ends of its value.
    for (int i = 0; i < count; ++i, fields += 5) {
      run.attributes.push_back(
          {xml_view(fields[0]),
           {reinterpret_cast<const char*>(fields[3]), static_cast<size_t>(fields[4] - fields[3])}});
    }
    ++run.depth;
    run.handler.start(xml_view(name), run.attributes);
  });
}

void on_xml_end(void* context, const xmlChar* name, const xmlChar*, const xmlChar*) {
  XmlRun::guard(context, [&](XmlRun& run) {
    --run.depth;
    run.handler.end(xml_view(name));
  });
}

void on_xml_text(void* context, const xmlChar* text, int size) {
  XmlRun::guard(context, [&](XmlRun& run) {
    run.handler.text({reinterpret_cast<const char*>(text), static_cast<size_t>(size)});
  });
}

// Declares what the document does not define itself: as HTML does, which the usual DTDs follow, or else as its own
// name.
void declare_stand_in(void* context, const xmlChar* name) {
  const htmlEntityDesc* known = htmlEntityLookup(name);
  std::string text = known != nullptr ? fmt::format("&#{};", known->value) : fmt::format("&#38;{};", xml_view(name));
  xmlAddDocEntity(static_cast<xmlParserCtxt*>(context)->myDoc, name, XML_INTERNAL_GENERAL_ENTITY, nullptr, nullptr,
                  reinterpret_cast<xmlChar*>(text.data()));
}

// No entity is ever declared as external, so libxml2 has nothing to fetch.
void on_xml_entity_declared(void* context, const xmlChar* name, int type, const xmlChar*, const xmlChar*,
                            xmlChar* content) {
  xmlChar nothing = 0;
  if (type == XML_INTERNAL_GENERAL_ENTITY || type == XML_INTERNAL_PARAMETER_ENTITY) {
    xmlSAX2EntityDecl(context, name, type, nullptr, nullptr, content);
  } else if (type == XML_EXTERNAL_PARAMETER_ENTITY) {
    xmlSAX2EntityDecl(context, name, XML_INTERNAL_PARAMETER_ENTITY, nullptr, nullptr, &nothing);
  }
}

xmlEntity* charged(void* context, xmlEntity* entity) {
  XmlRun::guard(context, [&](XmlRun& run) { run.charge(32 + (entity == nullptr ? 0 : entity->length)); });
  return static_cast<XmlRun*>(static_cast<xmlParserCtxt*>(context)->_private)->failure ? nullptr : entity;
}

xmlEntity* on_xml_entity_used(void* context, const xmlChar* name) {
  const auto* parser = static_cast<xmlParserCtxt*>(context);
  const bool has_doctype = parser->myDoc != nullptr && parser->myDoc->intSubset != nullptr;
  if (has_doctype && parser->inSubset == 0 && xmlGetDocEntity(parser->myDoc, name) == nullptr) {
    declare_stand_in(context, name);
  }
  return charged(context, xmlGetDocEntity(parser->myDoc, name));
}

void on_xml_error(void* context, xmlError* error) {
  if (error->level != XML_ERR_FATAL) return;
  XmlRun::guard(context, [&](XmlRun& run) {
    if (error->code == XML_ERR_ENTITY_LOOP) refuse_expansion();
    const xmlParserInput* input = static_cast<xmlParserCtxt*>(context)->input;
    const std::string_view message = error->message == nullptr ? "" : error->message;
    const bool cut = run.exhausted && run.depth > 0 && input->cur == input->end;
    const bool misencoded =
        error->code == XML_ERR_INVALID_ENCODING || message.find("encoding") != std::string_view::npos;
    throw Error(Fault::invalid, fmt::format("The XML is not well-formed at line {}, column {}: {}. {}.", error->line,
                                            error->int2, clipped(message.substr(0, message.find('\n')), 200),
                                            cut          ? "The file may have been cut short: export it again"
                                            : misencoded ? "Name the file's encoding with encoding="
                                                         : "Correct it there"));
  });
}

void ignore_xml_message(void*, const char*, ...) {}

void run_xml_parser(const ByteStream& stream, XmlHandler& handler, int options) {
  static std::once_flag initialised;
  std::call_once(initialised, xmlInitParser);
  // Faults of decoding go to this thread's handler, which would print the bytes. The parser then reports its own.
  xmlSetGenericErrorFunc(nullptr, ignore_xml_message);
  xmlSAXHandler callbacks{};
  callbacks.initialized = XML_SAX2_MAGIC;
  callbacks.startDocument = xmlSAX2StartDocument;
  callbacks.internalSubset = xmlSAX2InternalSubset;
  callbacks.entityDecl = on_xml_entity_declared;
  callbacks.getEntity = on_xml_entity_used;
  callbacks.getParameterEntity = [](void* context, const xmlChar* name) {
    return charged(context, xmlSAX2GetParameterEntity(context, name));
  };
  callbacks.startElementNs = on_xml_start;
  callbacks.endElementNs = on_xml_end;
  callbacks.characters = callbacks.ignorableWhitespace = callbacks.cdataBlock = on_xml_text;
  callbacks.serror = on_xml_error;

  XmlRun run{stream, handler};
  const std::unique_ptr<xmlParserCtxt, decltype(&xmlFreeParserCtxt)> parser(
      xmlCreateIOParserCtxt(&callbacks, nullptr, read_xml_bytes, nullptr, &run, XML_CHAR_ENCODING_NONE),
      xmlFreeParserCtxt);
  if (!parser) throw std::bad_alloc();
  parser->_private = &run;
  run.main_parser = parser.get();
  xmlCtxtUseOptions(parser.get(), XML_PARSE_NONET | XML_PARSE_NOENT | options);
  xmlParseDocument(parser.get());
  xmlFreeDoc(parser->myDoc);
  if (run.failure) std::rethrow_exception(run.failure);
  if (parser->wellFormed == 0 || run.depth > 0) {
    throw Error(Fault::invalid, "The XML cannot be read to its end. Name the file's encoding with encoding=.");
  }
}

}  // namespace

std::string_view xml_attribute(std::span<const XmlAttribute> attributes, std::string_view name) {
  for (const XmlAttribute& attribute : attributes) {
    if (attribute.name == name) return attribute.value;
  }
  return "";
}

void parse_xml(const ByteStream& stream, XmlHandler& handler) { run_xml_parser(stream, handler, 0); }

void parse_xml(std::string_view bytes, XmlHandler& handler, const std::string& encoding) {
  const std::string decoded = encoding.empty() ? "" : decode_text(bytes, encoding);
  if (!encoding.empty()) bytes = decoded;
  bytes.remove_prefix(std::min(bytes.size(), bytes.find_first_not_of(" \t\r\n")));
  const auto next = [&](std::span<char> buffer) {
    const size_t size = bytes.copy(buffer.data(), buffer.size());
    bytes.remove_prefix(size);
    return size;
  };
  run_xml_parser(next, handler, encoding.empty() ? 0 : XML_PARSE_IGNORE_ENC);
}

void check_xml_limits(std::string_view bytes) {
  struct : XmlHandler {
    void start(std::string_view, std::span<const XmlAttribute>) override {}
  } idle;
  try {
    parse_xml(bytes, idle);
  } catch (const Error& error) {
    if (error.fault() == Fault::too_large) throw;
  }
}

}  // namespace mkb
