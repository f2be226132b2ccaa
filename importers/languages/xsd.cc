// XSD: from Xerces's components to members.
#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>
#include <xercesc/framework/psvi/XSAttributeDeclaration.hpp>
#include <xercesc/framework/psvi/XSAttributeUse.hpp>
#include <xercesc/framework/psvi/XSComplexTypeDefinition.hpp>
#include <xercesc/framework/psvi/XSElementDeclaration.hpp>
#include <xercesc/framework/psvi/XSIDCDefinition.hpp>
#include <xercesc/framework/psvi/XSModelGroup.hpp>
#include <xercesc/framework/psvi/XSNamedMap.hpp>
#include <xercesc/framework/psvi/XSParticle.hpp>
#include <xercesc/framework/psvi/XSSimpleTypeDefinition.hpp>

#include "importers/languages/expansion.h"
#include "importers/languages/languages.h"
#include "importers/languages/xsd_model.h"
#include "schema/error.h"
#include "schema/types.h"

namespace mkb {
namespace {

using xercesc::XSComplexTypeDefinition;
using xercesc::XSConstants;
using xercesc::XSElementDeclaration;
using xercesc::XSSimpleTypeDefinition;
using xercesc::XSTypeDefinition;

// Xerces gives null for an empty list.
template <typename List>
auto listed(List* list) {
  std::vector<decltype(list->elementAt(0))> items;
  for (size_t i = 0; list != nullptr && i < list->size(); ++i) items.push_back(list->elementAt(i));
  return items;
}

template <typename Component, typename Map>
std::vector<Component*> named(Map* map) {
  std::vector<Component*> items;
  for (size_t i = 0; map != nullptr && i < map->getLength(); ++i)
    items.push_back(static_cast<Component*>(map->item(i)));
  return items;
}

bool is_built_in(const XSTypeDefinition& type) {
  return from_xerces(type.getNamespace()) == "http://www.w3.org/2001/XMLSchema";
}

// A type and those that it is derived from, nearest first, without anyType.
std::vector<XSTypeDefinition*> lineage(XSTypeDefinition* type) {
  std::vector<XSTypeDefinition*> types;
  for (; type != nullptr && type->getBaseType() != type && types.size() < kMaxDepth; type = type->getBaseType()) {
    types.push_back(type);
  }
  return types;
}

XSComplexTypeDefinition* as_complex(XSTypeDefinition* type) {
  const bool complex = type != nullptr && type->getTypeCategory() == XSTypeDefinition::COMPLEX_TYPE;
  return complex ? static_cast<XSComplexTypeDefinition*>(type) : nullptr;
}

void describe_values(XSSimpleTypeDefinition& simple, Element& element) {
  for (const XMLCh* value : listed(simple.getLexicalEnumeration())) element.enumeration.push_back(from_xerces(value));
  for (const XSTypeDefinition* type : lineage(&simple)) {
    if (element.type != Type::unknown || !is_built_in(*type)) continue;
    element.type = type_of_declaration(from_xerces(type->getName()));
    element.key |= from_xerces(type->getName()) == "ID";
  }
  if (element.type == Type::unknown) element.type = Type::string;
}

class XsdReader {
 public:
  explicit XsdReader(const Input& input) : input_(input), model_(compile_xsd(input)) {}

  Schema read() {
    const auto elements =
        named<XSElementDeclaration>(model_.components->getComponents(XSConstants::ELEMENT_DECLARATION));
    for (XSElementDeclaration* one : elements) {
      if (const auto* head = one->getSubstitutionGroupAffiliation()) substitutes_[head].push_back(one);
    }
    TypeGraph graph([this](const void* content) {
      return members(*static_cast<XSComplexTypeDefinition*>(const_cast<void*>(content)));
    });
    const std::string& root = input_.options.root;
    Members top = global_elements(elements, root.empty());
    if (top.empty() || !root.empty()) add_global_types(top);
    if (top.empty()) {
      throw Error(Fault::invalid,
                  fmt::format("{} declares no element and no complex type. {}", input_.name,
                              model_.notes.empty() ? "Upload the XSD that uses it." : model_.notes.front()));
    }
    Schema schema = graph.expand(root.empty() ? graph.outermost(top) : pick_member(top, root));
    for (Element& one : schema.elements) {
      for (size_t at = 0; at != std::string::npos && !keys_.empty(); at = one.path.find('/', at + 1)) {
        one.key |= keys_.contains(one.path.substr(at));
      }
    }
    schema.notes.insert(schema.notes.end(), model_.notes.begin(), model_.notes.end());
    return schema;
  }

 private:
  // Those of the main file come first, then those of its namespace, then the imported ones.
  Members global_elements(const std::vector<XSElementDeclaration*>& elements, bool only_nearest) {
    std::unordered_map<std::string, size_t> places;
    for (const std::string& name : model_.main_elements) places.try_emplace(name, places.size());
    std::multimap<std::pair<int, size_t>, XSElementDeclaration*> ranked;
    for (XSElementDeclaration* one : elements) {
      const auto place = places.find(from_xerces(one->getName()));
      const bool imported = from_xerces(one->getNamespace()) != model_.target_namespace;
      const int distance = imported ? 2 : place == places.end() ? 1 : 0;
      if (!one->getAbstract()) ranked.insert({{distance, distance == 0 ? place->second : 0}, one});
    }
    Members globals;
    for (const auto& [rank, one] : ranked) {
      if (!only_nearest || rank.first == ranked.begin()->first.first) globals.push_back(element(*one));
    }
    return globals;
  }

  void add_global_types(Members& top) {
    for (auto* type : named<XSTypeDefinition>(model_.components->getComponents(XSConstants::TYPE_DEFINITION))) {
      if (is_built_in(*type) || type->getAnonymous() || as_complex(type) == nullptr) continue;
      top.push_back(typed(from_xerces(type->getName()), type, nullptr));
      top.back().declaration = type;
    }
  }

  const std::string& documented(const xercesc::XSAnnotation* annotation) {
    const auto [place, fresh] = documentation_.try_emplace(annotation);
    if (fresh) place->second = documentation(annotation);
    return place->second;
  }

  Member typed(std::string name, XSTypeDefinition* type, const xercesc::XSAnnotation* annotation) {
    Member member{.name = std::move(name), .element = {.description = documented(annotation)}};
    Element& facts = member.element;
    const auto types = lineage(type);
    if (types.empty()) return member;
    const auto nearest_named = std::ranges::find(types, false, &XSTypeDefinition::getAnonymous);
    if (nearest_named != types.end()) facts.declared_type = from_xerces((*nearest_named)->getName());
    // Xerces makes a second object for a type that contains itself.
    XSTypeDefinition* global =
        type->getAnonymous() ? nullptr : model_.components->getTypeDefinition(type->getName(), type->getNamespace());
    XSComplexTypeDefinition* complex =
        as_complex(type) != nullptr && as_complex(global) != nullptr ? as_complex(global) : as_complex(type);
    auto* simple = complex != nullptr ? complex->getSimpleType() : static_cast<XSSimpleTypeDefinition*>(type);
    if (simple != nullptr) {
      describe_values(*simple, facts);
    } else {
      facts.type =
          complex->getContentType() == XSComplexTypeDefinition::CONTENTTYPE_MIXED ? Type::string : Type::object;
    }
    const auto annotations = listed(complex != nullptr ? complex->getAnnotations() : simple->getAnnotations());
    if (facts.description.empty() && !annotations.empty()) facts.description = documented(annotations.front());
    member.content = complex;
    budget_.spend(facts);
    return member;
  }

  Member element(XSElementDeclaration& declared) {
    Member member = typed(from_xerces(declared.getName()), declared.getTypeDefinition(), declared.getAnnotation());
    member.declaration = &declared;
    if (declared.getConstraintType() == XSConstants::VALUE_CONSTRAINT_FIXED) {
      member.element.enumeration = {from_xerces(declared.getConstraintValue())};
    }
    for (auto* constraint : named<xercesc::XSIDCDefinition>(declared.getIdentityConstraints())) {
      if (constraint->getCategory() != xercesc::XSIDCDefinition::IC_KEY) continue;
      for (const XMLCh* field : listed(constraint->getFieldStrs())) {
        static const RE2 kPrefixOrSelf(R"([\w.-]+:|/\.\B)");
        std::string path =
            fmt::format("/{}/{}/{}", member.name, from_xerces(constraint->getSelectorStr()), from_xerces(field));
        RE2::GlobalReplace(&path, kPrefixOrSelf, "");
        const size_t anywhere = path.rfind("//");
        keys_.insert(anywhere == std::string::npos ? path : path.substr(anywhere + 1));
      }
    }
    return member;
  }

  // An element, and all that may stand in for it.
  std::vector<Members> alternatives(XSElementDeclaration& head) {
    std::vector<Members> parts;
    std::vector<XSElementDeclaration*> group = {&head};
    for (size_t i = 0; i < group.size() && i < kMaxElements; ++i) {
      const auto& substitutes = substitutes_[group[i]];
      group.insert(group.end(), substitutes.begin(), substitutes.end());
      if (group[i]->getAbstract() && group.size() > 1) continue;
      parts.push_back({element(*group[i])});
      parts.back()[0].element.required = !group[i]->getNillable();
    }
    return parts;
  }

  Members particles(xercesc::XSParticle* particle) {
    if (particle == nullptr || (particle->getMaxOccurs() == 0 && !particle->getMaxOccursUnbounded())) return {};
    std::vector<Members> parts;
    bool choice = true;
    if (XSElementDeclaration* head = particle->getElementTerm()) {
      parts = alternatives(*head);
    } else if (const xercesc::XSModelGroup* group = particle->getModelGroupTerm()) {
      choice = group->getCompositor() == xercesc::XSModelGroup::COMPOSITOR_CHOICE;
      for (xercesc::XSParticle* inner : listed(group->getParticles())) parts.push_back(particles(inner));
    }
    return join_particles(std::move(parts), choice, particle->getMinOccurs() == 0,
                          particle->getMaxOccursUnbounded() || particle->getMaxOccurs() > 1);
  }

  Members members(XSComplexTypeDefinition& type) {
    std::vector<Members> parts;
    for (xercesc::XSAttributeUse* use : listed(type.getAttributeUses())) {
      const xercesc::XSAttributeDeclaration& declared = *use->getAttrDeclaration();
      Member member =
          typed("@" + from_xerces(declared.getName()), declared.getTypeDefinition(), declared.getAnnotation());
      member.element.required = use->getRequired();
      if (use->getConstraintType() == XSConstants::VALUE_CONSTRAINT_FIXED) {
        member.element.enumeration = {from_xerces(use->getConstraintValue())};
      }
      parts.push_back({std::move(member)});
    }
    parts.push_back(particles(type.getParticle()));
    const auto owners = lineage(&type);
    for (Member& member : parts.back()) {
      member.markup = type.getContentType() == XSComplexTypeDefinition::CONTENTTYPE_MIXED;
      for (const XSTypeDefinition* owner : owners) {
        const auto found = model_.reference_documentation.find({from_xerces(owner->getName()), member.name});
        if (found == model_.reference_documentation.end() || found->second.empty()) continue;
        member.element.description = found->second;
        budget_.spend(member.element);
        break;
      }
    }
    return join_particles(std::move(parts), false, false, false);
  }

  const Input& input_;
  XsdModel model_;
  TextBudget budget_;
  std::unordered_map<const XSElementDeclaration*, std::vector<XSElementDeclaration*>> substitutes_;
  std::unordered_map<const xercesc::XSAnnotation*, std::string> documentation_;
  std::set<std::string> keys_;  // how the paths that an xs:key selects end
};

}  // namespace

Schema read_xsd(const Input& input) { return XsdReader(input).read(); }

}  // namespace mkb
