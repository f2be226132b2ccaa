// Compiles an XSD and what it includes with Xerces, which sees only the upload and has bounded memory and stack.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>
#include <xercesc/framework/XMLGrammarPool.hpp>
#include <xercesc/framework/psvi/XSAnnotation.hpp>
#include <xercesc/framework/psvi/XSModel.hpp>

#include "importers/formats.h"

namespace mkb {

inline constexpr size_t kMaxXsdBytes = size_t{256} << 20;  // all that Xerces allocates for one import

struct XsdModel {
  std::unique_ptr<xercesc::MemoryManager> memory;
  std::unique_ptr<xercesc::XMLGrammarPool> pool;
  xercesc::XSModel* components = nullptr;  // the pool owns it
  std::vector<std::string> notes;

  // What Xerces does not keep.
  std::string target_namespace;            // of the main file
  std::vector<std::string> main_elements;  // the global elements of the main file, in its order
  std::map<std::pair<std::string, std::string>, std::string> reference_documentation;  // by type and element name
};

XsdModel compile_xsd(const Input& input);

std::string from_xerces(const XMLCh* text);
std::string documentation(const xercesc::XSAnnotation* annotation);

}  // namespace mkb
