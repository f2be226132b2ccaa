#include "importers/languages/xsd_model.h"

#include <fmt/format.h>
#include <libxml/parser.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <exception>
#include <memory_resource>
#include <set>
#include <xercesc/dom/DOMException.hpp>
#include <xercesc/framework/MemBufInputSource.hpp>
#include <xercesc/framework/XMLGrammarPoolImpl.hpp>
#include <xercesc/parsers/SAXParser.hpp>
#include <xercesc/sax/HandlerBase.hpp>
#include <xercesc/util/OutOfMemoryException.hpp>
#include <xercesc/util/XMLEntityResolver.hpp>

#include "importers/languages/includes.h"
#include "importers/xml.h"
#include "schema/error.h"

namespace mkb {
namespace {

// The attributes of the xml: namespace, which many schemas import from the web.
constexpr std::string_view kXmlNamespaceSchema =
    R"(<schema xmlns="http://www.w3.org/2001/XMLSchema" targetNamespace="http://www.w3.org/XML/1998/namespace">
<attribute name="lang" type="language"/><attribute name="space" type="NCName"/>
<attribute name="base" type="anyURI"/><attribute name="id" type="ID"/>
<attributeGroup name="specialAttrs"><attribute ref="xml:base"/><attribute ref="xml:lang"/><attribute ref="xml:space"/>
<attribute ref="xml:id"/></attributeGroup></schema>)";

using XmlTree = std::unique_ptr<xmlDoc, decltype(&xmlFreeDoc)>;

XmlTree parse_tree(std::string_view bytes, const char* encoding) {
  constexpr int kOptions = XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING;
  return {xmlReadMemory(bytes.data(), static_cast<int>(bytes.size()), nullptr, encoding, kOptions), xmlFreeDoc};
}

bool is_named(const xmlNode& node, std::string_view name) {
  return node.type == XML_ELEMENT_NODE && name == reinterpret_cast<const char*>(node.name);
}

std::string attribute_of(const xmlNode& node, const char* name) {
  const xmlAttr* found = xmlHasProp(&node, reinterpret_cast<const xmlChar*>(name));
  const bool plain = found != nullptr && found->children != nullptr && found->children->type == XML_TEXT_NODE;
  return plain ? reinterpret_cast<const char*>(found->children->content) : "";
}

// The text below a node. Documentation in the style of UN/CEFACT has many parts, and its Definition is the one to keep.
void gather_text(const xmlNode& node, std::string& all, std::string& definition) {
  for (const xmlNode* child = node.children; child != nullptr; child = child->next) {
    if (child->type == XML_TEXT_NODE || child->type == XML_CDATA_SECTION_NODE) {
      (is_named(node, "Definition") ? definition : all).append(reinterpret_cast<const char*>(child->content)) += ' ';
    } else if (child->type == XML_ELEMENT_NODE) {
      gather_text(*child, all, definition);
    }
  }
}

std::string documentation_of(const xmlNode& annotation) {
  std::string all;
  std::string definition;
  for (const xmlNode* child = annotation.children; child != nullptr; child = child->next) {
    std::string text;
    if (is_named(*child, "documentation")) gather_text(*child, text, definition);
    if (text.find_first_not_of("0123456789.+- \t\r\n") != std::string::npos) all += text;  // not a bare version number
  }
  return single_spaced(definition.empty() ? all : definition);
}

// Xerces copies a group at each use and recurses along chains of types, with no limit of its own. It allocates at
// every step of both, so this is where they are stopped. It also frees what Xerces leaves behind after a failure.
class BoundedMemory : public xercesc::MemoryManager {
 public:
  void* allocate(XMLSize_t size) override {
    constexpr ptrdiff_t kMaxStackBytes = ptrdiff_t{4} << 20;
    used_ += size;
    const bool past_limit =
        used_ > kMaxXsdBytes || stack_ - static_cast<char*>(__builtin_frame_address(0)) > kMaxStackBytes;
    // Its destructors, which must not throw, allocate too. They take only arrays of pointers, and each step takes a
    // name.
    if (past_limit && size % sizeof(void*) != 0 && std::uncaught_exceptions() == 0)
      throw xercesc::OutOfMemoryException();
    return arena_.allocate(std::max<size_t>(size, 1));
  }
  void deallocate(void* /*block*/) override {}
  MemoryManager* getExceptionMemoryManager() override { return xercesc::XMLPlatformUtils::fgMemoryManager; }

 private:
  std::pmr::monotonic_buffer_resource arena_;
  size_t used_ = 0;
  const char* stack_ = static_cast<char*>(__builtin_frame_address(0));
};

class XsdLoader : public xercesc::HandlerBase, public xercesc::XMLEntityResolver {
 public:
  XsdLoader(const Input& input, XsdModel& model) : input_(input), model_(model) {}

  void load() {
    survey({input_.name, input_.bytes}, true);
    xercesc::SAXParser parser(nullptr, model_.memory.get(), model_.pool.get());
    parser.setDoNamespaces(true);
    parser.setDoSchema(true);
    parser.setHandleMultipleImports(true);
    parser.setDisableDefaultEntityResolution(true);
    parser.setXMLEntityResolver(this);
    parser.setErrorHandler(this);
    parser.loadGrammar(*std::unique_ptr<xercesc::InputSource>(source({input_.name, input_.bytes})),
                       xercesc::Grammar::SchemaGrammarType, true);
    if (failure_) std::rethrow_exception(failure_);
    if (has_errors_ && !missing_.empty()) throw Error(Fault::invalid, missing_);
  }

 private:
  using HandlerBase::resolveEntity;

  static xercesc::InputSource* source(const Included& file) {
    auto name = icu::UnicodeString::fromUTF8(file.name);
    return new xercesc::MemBufInputSource(reinterpret_cast<const XMLByte*>(file.bytes.data()), file.bytes.size(),
                                          name.getTerminatedBuffer());
  }

  xercesc::InputSource* resolveEntity(xercesc::XMLResourceIdentifier* wanted) override {
    try {
      return resolve(*wanted);
    } catch (const Error&) {
      if (!failure_) failure_ = std::current_exception();
      return source({"", ""});
    }
  }

  xercesc::InputSource* resolve(const xercesc::XMLResourceIdentifier& wanted) {
    const std::string from = from_xerces(wanted.getBaseURI());
    const std::string reference = from_xerces(wanted.getSystemId());
    const auto file = reference.empty() ? std::nullopt : find_included(input_.files, from, reference);
    // The parser of a DOCTYPE would fetch what it is not given, whatever the options above say.
    if (wanted.getResourceIdentifierType() == xercesc::XMLResourceIdentifier::ExternalEntity) {
      return source(file.value_or(Included{reference, ""}));
    }
    if (file) {
      survey(*file, false);
      return source(*file);
    }
    if (from_xerces(wanted.getNameSpace()) == reinterpret_cast<const char*>(XML_XML_NAMESPACE)) {
      return source({"xml:", kXmlNamespaceSchema});
    }
    if (!reference.empty()) {
      const std::string missing = fmt::format("{}: the upload lacks \"{}\". {}", from, reference, kIncludeFix);
      if (!is_url(reference) && missing_.empty()) missing_ = missing;
      add_note(model_.notes, missing);
    }
    return nullptr;
  }

  // libxml2 reads each file first. It bounds nesting and entities, and sees what Xerces drops.
  void survey(const Included& file, bool main) {
    if (!surveyed_.insert(file.name).second) return;
    check_xml_limits(file.bytes);
    const XmlTree tree = parse_tree(file.bytes, nullptr);
    if (!tree) {
      const xmlError* error = file.bytes.empty() ? nullptr : xmlGetLastError();
      throw malformed(file.name, error != nullptr ? error->line : 1, error != nullptr ? error->message : "it is empty");
    }
    const xmlNode& root = *xmlDocGetRootElement(tree.get());
    if (!is_named(root, "schema")) {
      throw Error(Fault::invalid,
                  fmt::format("{} starts with <{}>, where an XSD has <schema>. If it is data, set format=xml.",
                              file.name, reinterpret_cast<const char*>(root.name)));
    }
    if (main) model_.target_namespace = attribute_of(root, "targetNamespace");
    for (const xmlNode* child = root.children; child != nullptr; child = child->next) {
      if (main && is_named(*child, "element")) model_.main_elements.push_back(attribute_of(*child, "name"));
      if (is_named(*child, "complexType")) survey_references(*child, attribute_of(*child, "name"));
    }
  }

  void survey_references(const xmlNode& node, const std::string& type) {
    for (const xmlNode* child = node.children; child != nullptr; child = child->next) {
      if (is_named(*child, "annotation") && is_named(node, "element")) {
        const std::string name = attribute_of(node, "ref");
        if (!name.empty())
          model_.reference_documentation[{type, name.substr(name.find(':') + 1)}] = documentation_of(*child);
      } else if (child->type == XML_ELEMENT_NODE) {
        survey_references(*child, type);
      }
    }
  }

  static Error malformed(std::string_view name, size_t line, std::string_view cause) {
    return {Fault::invalid, fmt::format("{}, line {}: this is not well-formed XML ({}). Correct it there, or upload it "
                                        "again if it was cut short.",
                                        name, line, single_spaced(cause))};
  }

  // Xerces goes on after an error in a declaration, and real schemas have some.
  void error(const xercesc::SAXParseException& fault) override {
    has_errors_ = true;
    add_note(model_.notes,
             fmt::format("{}, line {}: {}. That declaration may be incomplete until it is corrected.",
                         from_xerces(fault.getSystemId()), fault.getLineNumber(), from_xerces(fault.getMessage())));
  }

  void fatalError(const xercesc::SAXParseException& fault) override {
    if (failure_) return;
    failure_ = std::make_exception_ptr(
        malformed(from_xerces(fault.getSystemId()), fault.getLineNumber(), from_xerces(fault.getMessage())));
  }

  const Input& input_;
  XsdModel& model_;
  std::set<std::string> surveyed_;
  std::exception_ptr failure_;
  std::string missing_;
  bool has_errors_ = false;
};

}  // namespace

XsdModel compile_xsd(const Input& input) {
  [[maybe_unused]] static const bool kStarted = (xmlInitParser(), xercesc::XMLPlatformUtils::Initialize(), true);
  XsdModel model{.memory = std::make_unique<BoundedMemory>()};
  const auto invalid = [&](const XMLCh* cause) {
    return Error(Fault::invalid,
                 fmt::format("{} is not a valid XSD ({}). Correct it.", input.name, from_xerces(cause)));
  };
  try {
    model.pool = std::make_unique<xercesc::XMLGrammarPoolImpl>(model.memory.get());
    XsdLoader(input, model).load();
    bool changed = false;
    model.components = model.pool->getXSModel(changed);
  } catch (const xercesc::OutOfMemoryException&) {
    throw Error(Fault::too_large,
                fmt::format("{} needs more than {} MB, or chains thousands of types. Upload a part of it.", input.name,
                            kMaxXsdBytes >> 20));
  } catch (const xercesc::XMLException& fault) {
    throw invalid(fault.getMessage());
  } catch (const xercesc::DOMException& fault) {
    throw invalid(fault.getMessage());
  }
  return model;
}

std::string from_xerces(const XMLCh* text) {
  std::string utf8;
  return icu::UnicodeString(text).toUTF8String(utf8);
}

std::string documentation(const xercesc::XSAnnotation* annotation) {
  if (annotation == nullptr) return "";
  const XmlTree tree = parse_tree(from_xerces(annotation->getAnnotationString()), "UTF-8");
  return tree ? documentation_of(*xmlDocGetRootElement(tree.get())) : "";
}

}  // namespace mkb
