#include "exporters/export.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "codec/mapping_json.h"
#include "exporters/cells.h"
#include "exporters/sql.h"
#include "importers/mapping_rows.h"
#include "schema/error.h"
#include "schema/path.h"

namespace mkb {
namespace {

std::string write_csv(const MappedSchemas& mapped, const ExportOptions&) {
  const Mapping& mapping = mapped.mapping;
  std::string out = "source_schema,source,target_schema,target,decision,rule\n";
  const auto row = [&](std::string_view source, std::string_view target, std::string_view decision,
                       std::string_view rule) {
    append_row(out, ',', {mapped.source.id, source, mapped.target.id, target, decision, rule});
  };
  for (const auto& [source, target] : mapping.correspondences) row(source, target, "match", "");
  for (const auto& [source, target] : mapping.rejected) row(source, target, "rejected", "");
  for (const std::string& source : mapping.unmatched) row(source, "", "no match", "");
  for (const auto& [target, rule] : mapping.rules) row("", target, "rule", dump_json(rule_json(rule)));
  return out;
}

std::string write_sssom(const MappedSchemas& mapped, const ExportOptions&) {
  std::string out = fmt::format(
      "#curie_map:\n"
      "#  source: \"{}\"\n"
      "#  target: \"{}\"\n"
      "#mapping_set_id: https://w3id.org/sssom/mappings/mkb/{}/{}\n"
      "#license: https://w3id.org/sssom/license/unspecified\n"
      "#subject_source: source:schema\n"
      "#object_source: target:schema\n"
      "subject_id\tsubject_label\tpredicate_id\tpredicate_modifier\tobject_id\tobject_label\tmapping_justification\n",
      schema_uri(mapped.source.id), schema_uri(mapped.target.id), mapped.source.id, mapped.target.id);
  const auto row = [&](const std::string& source, std::string_view modifier, const std::string& target) {
    append_row(out, '\t',
               {"source:" + element_fragment(source), path_name(source), "skos:exactMatch", modifier,
                target.empty() ? "sssom:NoTermFound" : "target:" + element_fragment(target), path_name(target),
                "semapv:ManualMappingCuration"});
  };
  for (const auto& [source, target] : mapped.mapping.correspondences) row(source, "", target);
  for (const auto& [source, target] : mapped.mapping.rejected) row(source, "Not", target);
  for (const std::string& source : mapped.mapping.unmatched) row(source, "", "");
  return out;
}

// Only URIs are written, and those have nothing that XML must escape.
std::string write_alignment(const MappedSchemas& mapped, const ExportOptions&) {
  const std::string sources = schema_uri(mapped.source.id);
  const std::string targets = schema_uri(mapped.target.id);
  std::string out = fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<rdf:RDF xmlns="http://knowledgeweb.semanticweb.org/heterogeneity/alignment#"
         xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:mkb="urn:mkb:alignment:terms#">
<Alignment>
  <xml>yes</xml>
  <level>0</level>
  <type>**</type>
  <onto1><Ontology rdf:about="{}"/></onto1>
  <onto2><Ontology rdf:about="{}"/></onto2>
)",
                                sources, targets);
  // The format has no way to say "matches nothing", but it keeps extensions whose values are strings.
  std::vector<std::string> unmatched;
  unmatched.reserve(mapped.mapping.unmatched.size());
  for (const std::string& source : mapped.mapping.unmatched) unmatched.push_back(sources + element_fragment(source));
  if (!unmatched.empty()) out += fmt::format("  <mkb:unmatched>{}</mkb:unmatched>\n", fmt::join(unmatched, "\n    "));
  const auto cell = [&](const Correspondence& pair, char relation) {
    out += fmt::format(R"(  <map>
    <Cell>
      <entity1 rdf:resource="{}{}"/>
      <entity2 rdf:resource="{}{}"/>
      <relation>{}</relation>
      <measure rdf:datatype="http://www.w3.org/2001/XMLSchema#float">1.0</measure>
    </Cell>
  </map>
)",
                       sources, element_fragment(pair.source), targets, element_fragment(pair.target), relation);
  };
  for (const Correspondence& pair : mapped.mapping.correspondences) cell(pair, '=');
  for (const Correspondence& pair : mapped.mapping.rejected) cell(pair, '%');
  return out + "</Alignment>\n</rdf:RDF>\n";
}

constexpr std::array kExportFormats = {
    ExportFormat{"csv", "csv", "text/csv; charset=utf-8", write_csv},
    ExportFormat{"sssom", "sssom.tsv", "text/tab-separated-values; charset=utf-8", write_sssom},
    ExportFormat{"alignment", "rdf", "application/rdf+xml", write_alignment},
    ExportFormat{"sql", "sql", "application/sql", write_sql_view},
    ExportFormat{"dbt", "sql", "text/plain; charset=utf-8", write_dbt_model},
};

}  // namespace

std::span<const ExportFormat> export_formats() { return kExportFormats; }

const ExportFormat& export_format(std::string_view name) {
  std::vector<std::string_view> names;
  for (const ExportFormat& format : kExportFormats) {
    if (format.name == name) return format;
    names.push_back(format.name);
  }
  throw Error(Fault::invalid,
              fmt::format("There is no export format \"{}\". Use one of {}.", name, fmt::join(names, ", ")));
}

}  // namespace mkb
