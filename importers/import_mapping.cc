#include "importers/import_mapping.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "codec/mapping_json.h"
#include "importers/mapping_rows.h"
#include "importers/text.h"
#include "schema/error.h"
#include "schema/path.h"
#include "schema/text.h"

namespace mkb {
namespace {

using SchemaIds = std::pair<std::string, std::string>;

// Finds elements by what people call them: a path, a name or "table.column", in any case and spacing.
class ElementFinder {
 public:
  explicit ElementFinder(const Schema& schema) : schema_(schema) {
    constexpr size_t kLongestTail = 4;
    for (const Element& element : schema.elements) {
      exact_[element.path].push_back(&element);
      std::string tail;
      std::string_view path = element.path;
      for (size_t size = 0; size < kLongestTail && !path.empty(); ++size, path = parent_path(path)) {
        tail.insert(0, path_name(path).append(size == 0 ? "" : "."));
        if (!tail.starts_with('/')) exact_[tail].push_back(&element);
        std::vector<const Element*>& alike = loose_[folded(tail)];
        if (alike.empty() || alike.back() != &element) alike.push_back(&element);
      }
    }
    loose_.erase("");
  }

  std::span<const Element* const> find(const std::string& name) const {
    auto found = exact_.find(name);
    if (found == exact_.end()) found = exact_.find(std::string(trimmed(name)));
    if (found != exact_.end()) return found->second;
    // A path is spelt by a program, so one that is nearly right names something else.
    found = name.starts_with('/') ? loose_.end() : loose_.find(folded(name));
    return found == loose_.end() ? std::span<const Element* const>() : found->second;
  }

  // A cell may list several, as in "first + last".
  std::vector<std::string> paths(const MappingRow::Side& side) const {
    if (!lookup(side.table, side.name).empty()) return {only(side.table, side.name)};
    if (!find(side.label).empty()) return {only("", side.label)};
    std::string list = side.name;
    std::ranges::replace_if(
        list, [](char c) { return c == '+' || c == ';' || c == '\n'; }, ',');
    constexpr ptrdiff_t kLongestList = 100;
    if (std::ranges::count(list, ',') >= kLongestList) {
      throw Error(Fault::invalid, fmt::format("a cell lists more than {} names", kLongestList));
    }
    std::vector<std::string> paths;
    for (const std::string_view name : split(list, ',')) paths.push_back(only(side.table, std::string(trimmed(name))));
    return paths;
  }

 private:
  // A flat file has no table in its paths, whatever the spreadsheet calls it.
  std::span<const Element* const> lookup(const std::string& table, const std::string& name) const {
    if (trimmed(table).empty()) return find(name);
    const auto qualified = find(table + "." + name);
    if (!qualified.empty()) return qualified;
    const auto bare = find(name);
    return bare.size() == 1 && (bare[0]->parent < 0 || name.starts_with('/')) ? bare : qualified;
  }

  std::string only(const std::string& table, const std::string& name) const {
    const auto found = lookup(table, name);
    if (found.size() == 1) return found[0]->path;
    const std::string shown(clipped(table.empty() ? name : table + "." + name, 200));
    throw Error(Fault::invalid, found.empty() ? fmt::format("{} has no \"{}\"", schema_.id, shown)
                                              : fmt::format("\"{}\" could be {} or {} in {}", shown, found[0]->path,
                                                            found[1]->path, schema_.id));
  }

  const Schema& schema_;
  std::unordered_map<std::string, std::vector<const Element*>> exact_, loose_;
};

std::optional<SchemaIds> pair_in_filename(const std::string& filename) {
  std::filesystem::path stem = std::filesystem::path(filename).stem();
  if (stem.extension() == ".sssom") stem = stem.stem();
  const std::string name = stem;
  for (const std::string_view link : {"__", "-to-", "_to_", " to "}) {
    const size_t at = name.find(link);
    if (at != std::string::npos) return SchemaIds(name.substr(0, at), name.substr(at + link.size()));
  }
  return std::nullopt;
}

MappingRows read_mapping_rows(std::string_view bytes, const ImportOptions& options, const NameTest& fit) {
  const std::string name = ascii_lower(options.filename);
  const bool xml =
      trimmed(without_byte_order_mark(bytes)).starts_with('<') || name.ends_with(".rdf") || name.ends_with(".xml");
  if (trimmed(bytes).empty()) throw Error(Fault::invalid, "The file is empty. Export it again.");
  MappingRows file = xml ? read_alignment_rows(bytes, options) : read_sheet_rows(bytes, options, fit);
  // Beside a table, in a file that is named for its pair, a schema is the database's: dbo, public.
  const auto has_table = [](const MappingRow& row) { return !row.source.table.empty() || !row.target.table.empty(); };
  if (pair_in_filename(options.filename) && std::ranges::any_of(file.rows, has_table)) {
    for (MappingRow& row : file.rows) row.source.schema = row.target.schema = "";
  }
  return file;
}

std::set<SchemaIds> pairs_in(const std::vector<MappingRow>& rows) {
  std::set<SchemaIds> pairs;
  for (const MappingRow& row : rows) {
    if (!row.source.schema.empty() && !row.target.schema.empty()) pairs.emplace(row.source.schema, row.target.schema);
  }
  return pairs;
}

// A file about one pair may call it what it likes, but not the other way round.
void keep_pair(std::vector<MappingRow>& rows, const SchemaIds& ids) {
  const std::set<SchemaIds> pairs = pairs_in(rows);
  if (!pairs.contains(ids) && (pairs.size() > 1 || pairs.contains({ids.second, ids.first}))) {
    throw Error(Fault::invalid,
                fmt::format("The file maps {} onto {}, and has no rows from {} onto {}. Name a pair that "
                            "it has.",
                            pairs.begin()->first, pairs.begin()->second, ids.first, ids.second));
  }
  if (pairs.size() < 2) return;
  std::erase_if(rows, [&](const MappingRow& row) {
    return row.source.schema != ids.first || (!row.target.schema.empty() && row.target.schema != ids.second);
  });
}

bool says_no_match(const std::string& cell) {
  static const std::set<std::string> kWords = {"na",        "none",   "nomatch", "notmapped", "unmapped",
                                               "unmatched", "ignore", "skip",    "drop"};
  return trimmed(cell) == "-" || trimmed(cell) == "–" || trimmed(cell) == "—" || kWords.contains(folded(cell));
}

// Returns false if the row decides nothing.
bool add_decision(const MappingRow& row, const ElementFinder& sources, const ElementFinder& targets, Mapping& mapping) {
  using Kind = MappingRow::Kind;
  if (row.kind == Kind::rule) {
    const Json edit = {{"rules", {{targets.paths(row.target)[0], parse_json(row.rule)}}}};
    mapping.rules.merge(read_mapping_edit(Field(edit)).decisions.rules);
    return true;
  }
  if (row.kind == Kind::undecided || trimmed(row.source.name).empty()) return false;
  if (says_no_match(row.source.name) && sources.find(row.source.name).empty()) return false;
  if (row.kind == Kind::unmatched || (says_no_match(row.target.name) && targets.find(row.target.name).empty())) {
    for (std::string& source : sources.paths(row.source)) mapping.unmatched.insert(std::move(source));
    return true;
  }
  if (trimmed(row.target.name).empty()) return false;
  const std::vector<std::string> source_paths = sources.paths(row.source);
  const std::vector<std::string> target_paths = targets.paths(row.target);
  for (const std::string& source : source_paths) {
    for (const std::string& target : target_paths) {
      (row.kind == Kind::rejected ? mapping.rejected : mapping.correspondences).insert({source, target});
    }
  }
  return true;
}

}  // namespace

ImportedMapping import_mapping(std::string_view bytes, const ImportOptions& options, const Schema& source,
                               const Schema& target) {
  const ElementFinder sources(source);
  const ElementFinder targets(target);
  MappingRows file = read_mapping_rows(bytes, options, [&](bool is_target, const std::string& cell) {
    return std::ranges::any_of((is_target ? targets : sources).find(cell), &Element::holds_value);
  });
  keep_pair(file.rows, {source.id, target.id});

  ImportedMapping result{{.source = source.id, .target = target.id}, std::move(file.notes)};
  std::vector<std::string> faults;
  std::vector<std::string> undecided;
  for (const MappingRow& row : file.rows) {
    try {
      if (!add_decision(row, sources, targets, result.decisions)) undecided.push_back(std::to_string(row.number));
    } catch (const Error& error) {
      faults.push_back(fmt::format("row {}: {}", row.number, error.what()));
    }
  }
  if (!faults.empty()) {
    throw Error(Fault::invalid,
                fmt::format("Nothing was imported, because of {}. Correct those rows, with a path where a "
                            "name is ambiguous, or remove them.",
                            first_few(faults, "; ")));
  }
  if (!undecided.empty()) {
    result.notes.push_back(
        fmt::format("Left out the rows that lack a source or a target, or state no certain "
                    "equivalence: {}.",
                    first_few(undecided)));
  }
  return result;
}

std::vector<SchemaIds> mapping_file_pairs(std::string_view bytes, const ImportOptions& options) {
  // With no schemas to look in, any cell may be a name.
  const auto any_name = [](bool, const std::string& cell) { return !cell.empty(); };
  const std::set<SchemaIds> pairs = pairs_in(read_mapping_rows(bytes, options, any_name).rows);
  if (!pairs.empty()) return {pairs.begin(), pairs.end()};
  if (const auto named = pair_in_filename(options.filename)) return {*named};
  throw Error(Fault::invalid,
              fmt::format("{} does not say which schemas it maps. Name it SOURCE-to-TARGET, or give it the "
                          "columns source_schema and target_schema.",
                          options.filename));
}

}  // namespace mkb
