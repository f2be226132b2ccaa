// DTD, through libxml2. The library never sees an external entity: each is filled from the upload before its first use.
#include <fmt/format.h>
#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include <libxml/parserInternals.h>
#include <re2/re2.h>

#include <array>
#include <exception>
#include <memory>
#include <utility>

#include "importers/languages/expansion.h"
#include "importers/languages/includes.h"
#include "importers/languages/languages.h"
#include "importers/text.h"
#include "schema/error.h"
#include "schema/text.h"

namespace mkb {
namespace {

constexpr size_t kMaxEntityBytes = size_t{64} << 20;  // of parameter entities, counted at each use

std::string dtd_text(const xmlChar* text) { return text == nullptr ? "" : reinterpret_cast<const char*>(text); }
const xmlChar* dtd_chars(const std::string& text) { return reinterpret_cast<const xmlChar*>(text.c_str()); }
std::string qualified(const xmlChar* prefix, const xmlChar* name) {
  return prefix == nullptr ? dtd_text(name) : dtd_text(prefix) + ":" + dtd_text(name);
}

// libxml2 compares each value of an enumeration with all the others.
void check_alternatives(std::string_view text) {
  constexpr size_t kMaxAlternatives = 10'000;
  size_t bars = 0;
  for (const char c : text) {
    bars = c == ')' ? 0 : bars + (c == '|' ? 1 : 0);
    if (bars == kMaxAlternatives) {
      throw Error(Fault::too_large,
                  fmt::format("The DTD has a list of more than {} alternatives. Shorten it, or write CDATA.",
                              kMaxAlternatives));
    }
  }
}

// As UTF-8, and without the text declaration, which may stand only at the start of an external entity.
std::string decode_entity(std::string_view bytes, const std::string& encoding) {
  static const RE2 kEncoding(R"(^<\?xml\s[^>]*encoding\s*=\s*["']([\w.-]+))", RE2::Latin1);
  static const RE2 kDeclaration(R"(^\s*<\?xml\s[^>]*>)");
  std::string declared = encoding;
  if (declared.empty()) RE2::PartialMatch(bytes, kEncoding, &declared);
  std::string text = decode_text(bytes, declared);
  check_alternatives(text);
  RE2::Replace(&text, kDeclaration, "");
  // People also save a DTD as it stood inside a document.
  static const RE2 kDoctype(R"((?s)^((?:\s|<!--.*?-->)*)<!DOCTYPE\s[^\[>]*\[(.*)\]\s*>\s*$)");
  if (text.find("<!DOCTYPE") != std::string::npos) RE2::Replace(&text, kDoctype, R"(\1\2)");
  return text;
}

class DtdReader {
 public:
  explicit DtdReader(const Input& input) : input_(input) {}

  Schema read() {
    parse();
    Members declared;
    for (const xmlNode* node = document_->extSubset->children; node != nullptr; node = node->next) {
      if (node->type == XML_ATTRIBUTE_DECL) {
        const auto* attribute = reinterpret_cast<const xmlAttribute*>(node);
        attributes_[dtd_text(attribute->elem)].push_back(attribute);
      } else if (node->type == XML_ELEMENT_DECL) {
        declared.push_back(element(reinterpret_cast<const xmlElement*>(node)->prefix, node->name));
      }
    }
    if (declared.empty()) {
      throw Error(Fault::invalid, fmt::format("{} declares no element. {}", input_.name,
                                              notes_.empty() ? "Upload the DTD that has the <!ELEMENT> declarations."
                                                             : notes_.front()));
    }
    TypeGraph graph([this](const void* content) { return members(*static_cast<const xmlElement*>(content)); });
    const std::string& root = input_.options.root;
    Schema schema = graph.expand(root.empty() ? graph.outermost(declared) : pick_member(declared, root));
    schema.notes.insert(schema.notes.end(), notes_.begin(), notes_.end());
    return schema;
  }

 private:
  // No exception may cross libxml2, so a callback's first one waits in `failure_`.
  template <auto kMethod, typename... Arguments>
  static auto callback(void* context, Arguments... arguments) {
    auto* parser = static_cast<xmlParserCtxt*>(context);
    auto* reader = static_cast<DtdReader*>(parser->_private);
    using Result = decltype((reader->*kMethod)(arguments...));
    try {
      if (!reader->failure_) return (reader->*kMethod)(arguments...);
    } catch (...) {
      reader->failure_ = std::current_exception();
    }
    return Result();
  }

  void parse() {
    xmlInitParser();
    const std::string text = decode_entity(input_.bytes, input_.options.encoding) + "\n";
    if (text.size() > kMaxEntityBytes) refuse_size();
    parser_.reset(xmlCreateMemoryParserCtxt(text.data(), static_cast<int>(text.size())));
    xmlCtxtUseOptions(parser_.get(), XML_PARSE_NONET);
    parser_->_private = this;
    parser_->input->filename = reinterpret_cast<char*>(xmlStrdup(dtd_chars(input_.name)));
    parser_->sax->serror = callback<&DtdReader::on_error, xmlError*>;
    parser_->sax->getParameterEntity = callback<&DtdReader::on_entity, const xmlChar*>;
    parser_->sax->comment = callback<&DtdReader::on_comment, const xmlChar*>;
    parser_->sax->elementDecl = callback<&DtdReader::on_element, const xmlChar*, int, xmlElementContent*>;
    parser_->sax->entityDecl =
        callback<&DtdReader::on_declaration, const xmlChar*, int, const xmlChar*, const xmlChar*, xmlChar*>;
    document_.reset(xmlNewDoc(nullptr));
    xmlNewDtd(document_.get(), dtd_chars("dtd"), nullptr, nullptr);
    parser_->myDoc = document_.get();
    parser_->inSubset = 2;  // the external subset
    xmlParseExternalSubset(parser_.get(), nullptr, nullptr);
    if (failure_) std::rethrow_exception(failure_);
  }

  [[noreturn]] static void refuse_size() {
    throw Error(Fault::too_large, fmt::format("The DTD is more than {} MB with its entities expanded. Remove the "
                                              "entities that repeat each other.",
                                              kMaxEntityBytes >> 20));
  }

  // The innermost input that is a file, and not the text of an entity.
  const xmlParserInput& current_file() const {
    int at = parser_->inputNr - 1;
    while (at > 0 && parser_->inputTab[at]->filename == nullptr) --at;
    return *parser_->inputTab[at];
  }
  std::string place() const { return fmt::format("{}, line {}", current_file().filename, current_file().line); }

  void on_error(xmlError* error) {
    const std::string cause = single_spaced(error->message == nullptr ? "" : error->message);
    if (error->level == XML_ERR_FATAL) {
      throw Error(
          Fault::invalid,
          fmt::format("{}: this is not a valid DTD ({}). {}", place(), cause,
                      notes_.empty() ? "Correct it there, or upload it again if it was cut short." : notes_.front()));
    }
    if (error->code == XML_WAR_UNDECLARED_ENTITY)
      add_note(notes_, fmt::format("{}: {}. Declare it before its use.", place(), cause));
  }

  void on_declaration(const xmlChar* name, int type, const xmlChar* /*public_id*/, const xmlChar* system_id,
                      xmlChar* content) {
    comment_.clear();
    if (type == XML_EXTERNAL_PARAMETER_ENTITY && xmlGetParameterEntity(document_.get(), name) == nullptr) {
      external_[dtd_text(name)] = {current_file().filename, dtd_text(system_id)};
    }
    const bool parameter = type == XML_EXTERNAL_PARAMETER_ENTITY || type == XML_INTERNAL_PARAMETER_ENTITY;
    if (!parameter && xmlGetPredefinedEntity(name) != nullptr) return;
    // A general entity is text for documents, and says nothing of their elements.
    xmlAddDtdEntity(document_.get(), name, parameter ? XML_INTERNAL_PARAMETER_ENTITY : XML_INTERNAL_GENERAL_ENTITY,
                    nullptr, nullptr, parameter && content != nullptr ? content : dtd_chars(" "));
  }

  xmlEntity* on_entity(const xmlChar* name) {
    xmlEntity* entity = xmlGetParameterEntity(document_.get(), name);
    if (entity == nullptr) return nullptr;
    if (const auto external = external_.extract(dtd_text(name)))
      load(*entity, external.mapped().first, external.mapped().second);
    entity->checked = 2;  // the count below replaces libxml2's guess at an attack, which modular DTDs can trip
    parser_->nbentities = 0;
    entity_bytes_ += entity->length + sizeof(xmlParserInput);
    if (entity_bytes_ > kMaxEntityBytes) refuse_size();
    return entity;
  }

  void load(xmlEntity& entity, const std::string& from, const std::string& reference) {
    const auto file = find_included(input_.files, from, reference);
    if (!file) {
      const std::string missing = fmt::format("{}: the upload lacks \"{}\". {}", place(), reference, kIncludeFix);
      // By convention an .ent file holds only character entities.
      if (!is_url(reference) && !reference.ends_with(".ent")) throw Error(Fault::invalid, missing);
      add_note(notes_, missing);
      return;
    }
    const std::string text = decode_entity(file->bytes, input_.options.encoding);
    xmlFree(entity.content);
    entity.content = xmlStrdup(dtd_chars(text));
    entity.length = xmlStrlen(entity.content);
    entity.URI = xmlStrdup(dtd_chars(file->name));
  }

  // A comment describes the element that is declared on its line, or else the next one. A banner describes none.
  void on_comment(const xmlChar* comment) {
    static const RE2 kBanner(R"([=*#~_.+-]{4}|<!|(?i:copyright))");
    constexpr size_t kMaxBytes = 500;
    comment_ = single_spaced(dtd_text(comment));
    if (comment_.size() > kMaxBytes || RE2::PartialMatch(comment_, kBanner)) comment_.clear();
    if (place() == last_place_) descriptions_[last_element_] = std::exchange(comment_, "");
  }

  void on_element(const xmlChar* name, int type, xmlElementContent* content) {
    last_element_ = dtd_text(name);
    last_place_ = place();
    descriptions_[last_element_] = std::exchange(comment_, "");
    xmlSAX2ElementDecl(parser_.get(), name, type, content);
  }

  Member element(const xmlChar* prefix, const xmlChar* name) {
    const xmlElement* declared = xmlGetDtdQElementDesc(document_->extSubset, name, prefix);
    Member member{.name = dtd_text(name), .content = declared, .declaration = declared};
    member.element.description = descriptions_[qualified(prefix, name)];
    if (declared != nullptr && declared->etype == XML_ELEMENT_TYPE_MIXED) {
      member.element.declared_type = "#PCDATA";
      member.element.type = Type::string;
    }
    budget_.spend(member.element);
    return member;
  }

  Members particles(const xmlElementContent* content) {
    if (content == nullptr || content->type == XML_ELEMENT_CONTENT_PCDATA) return {};
    std::vector<Members> parts;
    if (content->type == XML_ELEMENT_CONTENT_ELEMENT) {
      parts.push_back({element(content->prefix, content->name)});
      parts[0][0].element.required = true;
    } else {
      // libxml2 keeps a list as a chain of pairs.
      const xmlElementContent* rest = content;
      do {
        parts.push_back(particles(rest->c1));
        rest = rest->c2;
      } while (rest != nullptr && rest->type == content->type && rest->ocur == XML_ELEMENT_CONTENT_ONCE);
      parts.push_back(particles(rest));
    }
    const bool any_number = content->ocur == XML_ELEMENT_CONTENT_MULT;
    return join_particles(std::move(parts), content->type == XML_ELEMENT_CONTENT_OR,
                          any_number || content->ocur == XML_ELEMENT_CONTENT_OPT,
                          any_number || content->ocur == XML_ELEMENT_CONTENT_PLUS);
  }

  static Member attribute(const xmlAttribute& declared) {
    static constexpr std::array kTypes = {"",         "CDATA",   "ID",       "IDREF",       "IDREFS",  "ENTITY",
                                          "ENTITIES", "NMTOKEN", "NMTOKENS", "enumeration", "NOTATION"};
    Element element{.type = Type::string,
                    .declared_type = kTypes.at(declared.atype),
                    .required = declared.def == XML_ATTRIBUTE_REQUIRED,
                    .key = declared.atype == XML_ATTRIBUTE_ID};
    for (const xmlEnumeration* value = declared.tree; value != nullptr; value = value->next) {
      element.enumeration.push_back(dtd_text(value->name));
    }
    if (declared.def == XML_ATTRIBUTE_FIXED) element.enumeration = {dtd_text(declared.defaultValue)};
    return {.name = "@" + dtd_text(declared.name), .element = std::move(element)};
  }

  Members members(const xmlElement& declared) {
    std::vector<Members> parts;
    for (const xmlAttribute* one : attributes_[qualified(declared.prefix, declared.name)]) {
      if (!qualified(one->prefix, one->name).starts_with("xmlns")) parts.push_back({attribute(*one)});
    }
    parts.push_back(particles(declared.content));
    for (Member& member : parts.back()) member.markup = declared.etype == XML_ELEMENT_TYPE_MIXED;
    return join_particles(std::move(parts), false, false, false);
  }

  const Input& input_;
  std::unique_ptr<xmlDoc, decltype(&xmlFreeDoc)> document_{nullptr, xmlFreeDoc};
  std::unique_ptr<xmlParserCtxt, decltype(&xmlFreeParserCtxt)> parser_{nullptr, xmlFreeParserCtxt};
  std::exception_ptr failure_;
  size_t entity_bytes_ = 0;
  TextBudget budget_;
  std::unordered_map<std::string, std::pair<std::string, std::string>> external_;  // not yet loaded: file, reference
  std::unordered_map<std::string, std::vector<const xmlAttribute*>> attributes_;
  std::unordered_map<std::string, std::string> descriptions_;
  std::string comment_, last_element_, last_place_;
  std::vector<std::string> notes_;
};

}  // namespace

Schema read_dtd(const Input& input) { return DtdReader(input).read(); }

}  // namespace mkb
