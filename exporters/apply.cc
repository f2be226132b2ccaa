#include "exporters/apply.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <ostream>
#include <unordered_map>
#include <unordered_set>

#include "exporters/cells.h"
#include "exporters/dates.h"
#include "exporters/plan.h"
#include "importers/csv.h"
#include "schema/error.h"
#include "schema/text.h"
#include "schema/types.h"

namespace mkb {
namespace {

constexpr size_t kExamples = 5;
constexpr size_t kFlushBytes = 1 << 16;

bool is_plain_number(std::string_view value, bool whole) {
  if (value.starts_with('+')) value.remove_prefix(1);
  double number = 0;
  if (value.empty() || std::from_chars(value.begin(), value.end(), number).ptr != value.end()) return false;
  return value.find_first_not_of(whole ? "-0123456789" : "-+0123456789.eE") == std::string_view::npos;
}

// What a target takes. A declared type means the spelling that a database loads; one that was only inferred from the
// target's samples allows any spelling of its kind.
class Demands {
 public:
  explicit Demands(const PlannedColumn& output)
      : output_(output), allowed_(output.element->enumeration.begin(), output.element->enumeration.end()) {}

  // Empty if the value is fine.
  std::string_view problem(std::string_view value) const {
    value = trimmed(value);
    if (value.empty()) return output_.required ? "is empty, but required" : "";
    if (!allowed_.empty()) return allowed_.contains(value) ? "" : "is not in the enumeration";
    const Type type = output_.element->type;
    const bool declared = !output_.element->declared_type.empty();
    switch (type) {
      case Type::integer:
      case Type::decimal: {
        const bool whole = declared && type == Type::integer;
        if (is_plain_number(value, whole)) return "";
        if (!declared && (type_of_value(value) == Type::integer || type_of_value(value) == Type::decimal)) return "";
        return whole ? "is not an integer" : "is not a number";
      }
      case Type::boolean:
        return type_of_value(value) == type ||
                       (value.size() == 1 && std::string_view("01tfynTFYN").find(value) != std::string::npos)
                   ? ""
                   : "is not a boolean";
      case Type::time:
        return output_.is(Rule::Kind::date_format) || type_of_value(value) == type ? "" : "is not a time";
      case Type::date:
      case Type::datetime:
        return date_problem(value, declared);
      default:
        return "";
    }
  }

 private:
  std::string_view date_problem(std::string_view value, bool declared) const {
    if (output_.is(Rule::Kind::date_format)) return "";  // its pattern is what the user wants
    const Type found = type_of_value(value);
    if (found != Type::date && found != Type::datetime) return "is not a date";
    return !declared || reformat_date(std::string(value.substr(0, 10)), iso_) ? "" : "is not a date as YYYY-MM-DD";
  }

  const PlannedColumn& output_;
  std::unordered_set<std::string_view> allowed_;
  Rule iso_{.from = "%F", .to = "%F"};
};

class Applier {
 public:
  Applier(std::string_view csv, const MappedSchemas& mapped, const ApplyOptions& options, std::ostream& out)
      : csv_(csv),
        mapped_(mapped),
        plan_(plan_query(mapped, options.target_table)),
        options_(options),
        out_(out),
        reader_(
            options.input.header_row, [this](const Row& row) { write_row(row); }, options.raw) {
    for (const PlannedColumn& output : plan_.outputs) demands_.emplace_back(output);
  }

  ApplyReport run() {
    read_csv_rows(csv_, options_.input, reader_);
    if (report_.rows == 0) start(0);
    flush();
    for (auto& [key, violation] : violations_) report_.violations.push_back(std::move(violation));
    report_.notes = reader_.layout().notes;
    if (guarded_ > 0) {
      report_.notes.push_back(
          fmt::format("Put an apostrophe before {} of the cells, which a spreadsheet would run as "
                      "formulas. To keep them unchanged, ask for raw output.",
                      guarded_));
    }
    return std::move(report_);
  }

 private:
  // Finds each input among the file's columns, by its name or else by a name that differs only in case and spacing.
  void place_inputs(const std::vector<std::string>& names) {
    places_.assign(plan_.inputs.size(), SIZE_MAX);
    known_.assign(names.size(), nullptr);
    for (const bool loosely : {false, true}) {
      std::unordered_map<std::string, size_t> free;
      for (size_t i = 0; i < names.size(); ++i) {
        if (known_[i] != nullptr) continue;
        const auto [entry, fresh] = free.try_emplace(loosely ? loose_name(names[i]) : names[i], i);
        if (!fresh) entry->second = SIZE_MAX;
      }
      for (size_t input = 0; input < places_.size(); ++input) {
        if (places_[input] != SIZE_MAX) continue;
        const auto found = free.extract(loosely ? loose_name(plan_.inputs[input].name) : plan_.inputs[input].name);
        if (!found.empty() && found.mapped() != SIZE_MAX)
          known_[places_[input] = found.mapped()] = plan_.inputs[input].element;
      }
    }
  }
  static std::string loose_name(std::string_view name) {
    std::string loose = ascii_lower(name);
    std::erase_if(loose, [](char c) { return c == ' ' || c == '_'; });
    return loose;
  }

  void start(size_t width) {
    const TableLayout& layout = reader_.layout();
    const std::vector<std::string> names = layout.column_names(std::max(width, plan_.inputs.size()));
    place_inputs(names);
    std::unordered_set<std::string_view> decided(mapped_.mapping.unmatched.begin(), mapped_.mapping.unmatched.end());
    for (const Correspondence& pair : mapped_.mapping.correspondences) decided.insert(pair.source);
    std::vector<std::string> undecided, unknown, missing, unfilled;
    for (size_t i = 0; i < names.size(); ++i) {
      const bool named = i < layout.header.size() && !layout.header[i].empty();
      if (known_[i] == nullptr && named) unknown.push_back(names[i]);
      if (known_[i] != nullptr && !decided.contains(known_[i]->path)) undecided.push_back(known_[i]->path);
    }
    for (const PlannedColumn& output : plan_.outputs) {
      if (output.required && !output.filled()) unfilled.push_back(output.element->path);
      for (const size_t input : output.sources) {
        if (places_[input] == SIZE_MAX) missing.push_back(plan_.inputs[input].name);
      }
    }
    const auto object = [&](const std::vector<std::string>& items, std::string_view sentence) {
      if (!items.empty())
        plan_.obstacles.insert(plan_.obstacles.begin(), fmt::format(fmt::runtime(sentence), fmt::join(items, ", ")));
    };
    object(unfilled, "These required targets have no source: {}. Map them, or give each a constant.");
    object(undecided, "These columns still need review: {}. Confirm a target for each, or mark it as having no match.");
    object(unknown, "These columns are new, and need review: {}. Import the file as the source's next version.");
    object(missing, "The file lacks these mapped columns: {}. Check that it is the right file.");
    refuse_obstacles(plan_);
    for (const PlannedColumn& output : plan_.outputs) write_cell(output.name);
    buffer_.back() = '\n';
  }

  void write_row(const Row& row) {
    if (report_.rows++ == 0) start(row.cells.size());
    for (size_t i = 0; i < row.cells.size(); ++i) {
      read_bytes_ += row.cells[i].size() + 1;
      if ((i < known_.size() && known_[i] != nullptr) || trimmed(row.cells[i]).empty()) continue;
      throw Error(Fault::invalid,
                  fmt::format("Row {} has a value in column {}, which has no header. Put quotes around a "
                              "cell that holds the delimiter, or name the column.",
                              row.number, i + 1));
    }
    const size_t line = buffer_.size();
    for (size_t i = 0; i < plan_.outputs.size(); ++i) {
      std::string_view problem;
      const std::string_view value = make_value(plan_.outputs[i], row, problem);
      if (problem.empty()) problem = demands_[i].problem(value);
      if (!problem.empty()) note_violation(i, problem, row.number, value);
      write_cell(value);
    }
    if (buffer_.size() == line + 1) buffer_.insert(line, "\"\"");  // readers skip a blank line
    buffer_.back() = '\n';
    if (buffer_.size() > kFlushBytes) flush();
  }

  // The view lasts until the next call.
  std::string_view make_value(const PlannedColumn& output, const Row& row, std::string_view& problem) {
    const auto cell = [&](size_t input) { return places_[input] < row.cells.size() ? row.cells[places_[input]] : ""; };
    if (output.is(Rule::Kind::constant)) return output.rule->value;
    if (output.sources.empty()) return "";
    const std::string_view first = cell(output.sources[0]);
    if (output.rule == nullptr) return first;
    const Rule& rule = *output.rule;
    made_ = trimmed(first);
    if (rule.kind == Rule::Kind::value_map) {
      const auto found = rule.values.find(made_);
      return found == rule.values.end() ? first : std::string_view(found->second);
    }
    if (rule.kind == Rule::Kind::date_format) {
      std::optional<std::string> date = reformat_date(made_, rule);
      if (date) return made_ = *std::move(date);
      if (!made_.empty()) problem = "does not follow the date rule's pattern";
      return first;
    }
    for (size_t i = 1; i < output.sources.size() && (made_.empty() || rule.kind == Rule::Kind::concatenate); ++i) {
      const std::string_view part = trimmed(cell(output.sources[i]));
      if (!part.empty()) made_.append(made_.empty() ? "" : rule.separator).append(part);
    }
    return made_;
  }

  void note_violation(size_t output, std::string_view problem, size_t row, std::string_view value) {
    Violation& violation = violations_[{output, problem}];
    if (violation.count++ == 0) {
      violation.target = plan_.outputs[output].element->path;
      violation.problem = problem;
    }
    if (violation.examples.size() < kExamples) violation.examples.push_back({row, std::string(clipped(value, 200))});
  }

  void write_cell(std::string_view value) {
    const bool as_text = !options_.raw && is_formula(value);
    guarded_ += as_text ? 1 : 0;
    append_cell(buffer_, value, as_text);
    buffer_ += ',';
  }

  void flush() {
    if (!out_.write(buffer_.data(), std::ssize(buffer_)).flush()) {
      throw Error(Fault::unavailable, "The output could not be written. Check that there is room for it.");
    }
    buffer_.clear();
    if (options_.progress) options_.progress(static_cast<double>(read_bytes_) / static_cast<double>(csv_.size()));
  }

  std::string_view csv_;
  const MappedSchemas& mapped_;
  Plan plan_;
  const ApplyOptions& options_;
  std::ostream& out_;
  TableReader reader_;
  std::vector<Demands> demands_;       // of each output
  std::vector<size_t> places_;         // of each input, in the file
  std::vector<const Element*> known_;  // what each of the file's columns is, if anything
  std::string buffer_;
  std::string made_;
  std::map<std::pair<size_t, std::string_view>, Violation> violations_;
  size_t guarded_ = 0;
  size_t read_bytes_ = 0;  // without the quotes
  ApplyReport report_;
};

}  // namespace

ApplyReport apply_mapping(std::string_view csv, const MappedSchemas& mapped, const ApplyOptions& options,
                          std::ostream& out) {
  if (csv.starts_with("PK\x03\x04") || trimmed(csv).empty()) {
    throw Error(Fault::invalid, "The file is empty, or is a workbook or a ZIP. Save the table as CSV.");
  }
  return Applier(csv, mapped, options, out).run();
}

}  // namespace mkb
