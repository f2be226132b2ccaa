// Invented values and schemas. The same seed always gives the same ones.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "schema/mapping.h"
#include "schema/schema.h"
#include "schema/text.h"
#include "schema/types.h"

namespace mkb {

using Values = std::vector<std::string>;

// Each '#' of the pattern becomes a digit, '%' a digit from 1, '^' a capital, and "{a|b}" one of its choices.
inline Values invented(std::string_view pattern, unsigned seed, size_t count = 24) {
  std::mt19937 random(seed);
  Values values(count);
  for (std::string& value : values) {
    for (size_t at = 0; at < pattern.size(); ++at) {
      const char c = pattern[at];
      if (c == '{') {
        const size_t end = pattern.find('}', at);
        const auto choices = split(pattern.substr(at + 1, end - at - 1), '|');
        value += choices[random() % choices.size()];
        at = end;
      } else {
        value += static_cast<char>(c == '#'   ? '0' + random() % 10
                                   : c == '%' ? '1' + random() % 9
                                   : c == '^' ? 'A' + random() % 26
                                              : c);
      }
    }
  }
  return values;
}

inline constexpr std::string_view kPeople =
    "{Anna|David|Maria|James|Laura|Peter|Susan|Omar|Helen|Paul} {Marsh|Okafor|Lindqvist|Diaz|Tanaka|Novak|Reid|Haddad}";
inline constexpr std::string_view kPhones = "(%##) 555-01##";
inline constexpr std::string_view kEmails = "{anna|david|maria|omar|helen}##@{example.com|example.org}";
inline constexpr std::string_view kDates = "20{19|20|21|22}-0%-{0|1}%";
inline constexpr std::string_view kBirthdays = "19{5|6|7|8}#-0%-{0|1}%";
inline constexpr std::string_view kPrices = "$%##.##";
inline constexpr std::string_view kTowns = "{Boston|Denver|Seattle|Dallas|Chicago|Portland|Atlanta|Phoenix}";
inline constexpr std::string_view kStreets = "%# {Elm|Mill|Harbor|Cedar|Station} {Street|Road|Avenue}";
inline constexpr std::string_view kPostcodes = "%####";
inline constexpr std::string_view kYesNo = "{yes|no}";
inline constexpr std::string_view kTiers = "{bronze|silver|gold}";
inline constexpr std::string_view kRemarks =
    "{Asked for|Was sent|Does not want} {the spring|a printed|the new} {catalogue|price list} and {will call|may "
    "write} "
    "{again soon|next month}";

// Linked and typed, as an importer would leave it.
inline Schema schema_of(std::string id, std::vector<Element> elements) {
  Schema schema{.id = std::move(id), .elements = std::move(elements)};
  for (Element& element : schema.elements) {
    element.records.resize(element.values.size());
    std::iota(element.records.begin(), element.records.end(), 0);
  }
  link_elements(schema);
  infer_types(schema);
  return schema;
}

// Each column is a path, and a pattern for its values unless it has none.
using Columns = std::vector<std::pair<std::string, std::string_view>>;

inline Schema table(const std::string& id, const Columns& columns) {
  std::vector<Element> elements;
  unsigned seed = 0;
  for (const char c : id) seed = 31 * seed + c;
  for (const auto& [path, pattern] : columns) {
    elements.push_back({.path = path, .values = invented(pattern, ++seed * 7919, pattern.empty() ? 0 : 24)});
  }
  return schema_of(id, std::move(elements));
}

inline Schema names(const std::string& id, const std::vector<std::string>& paths) {
  Columns columns;
  for (const std::string& path : paths) columns.emplace_back(path, "");
  return table(id, columns);
}

// A family of sources for one target, `crm`, which has no values.
struct CrmField {
  std::string target;
  std::string_view pattern;
  std::vector<std::string> names;  // that sources give it
};

inline const std::vector<CrmField>& crm_fields() {
  static const std::vector<CrmField> kFields = {
      {"/customer_id", "C-#####", {"/cust_no", "/CustomerId", "/client ref", "/account"}},
      {"/full_name", kPeople, {"/name", "/FullName", "/contact", "/who", "/customer name"}},
      {"/phone", kPhones, {"/tel", "/Phone", "/ph"}},
      {"/email", kEmails, {"/e-mail", "/Email", "/mail", "/email_address"}},
      {"/birth_date", kBirthdays, {"/dob", "/BirthDate", "/born"}},
      {"/street", kStreets, {"/addr", "/Street", "/address line", "/road", "/street_address"}},
      {"/city", kTowns, {"/town", "/City", "/locality"}},
      {"/credit_limit", kPrices, {"/cap", "/CreditLimit", "/limit", "/max credit"}},
      {"/loyalty_tier", kTiers, {"/grp", "/Tier", "/level", "/band", "/loyalty"}},
      {"/notes", kRemarks, {"/comments", "/Notes", "/memo"}},
  };
  return kFields;
}

inline Schema crm() {
  std::vector<std::string> paths;
  for (const CrmField& field : crm_fields()) paths.push_back(field.target);
  return names("crm", paths);
}

struct Source {
  Schema schema;
  Mapping truth;
};

// It lacks one of the fields, has them in an order of its own, and has one column that matches nothing.
inline Source crm_source(unsigned number) {
  const std::string id = fmt::format("source{}", number);
  std::mt19937 random(number);
  Columns columns = {{number % 2 == 0 ? "/batch" : "/checksum", "^^^^^^"}};
  Mapping truth{.source = id, .target = "crm", .unmatched = {columns[0].first}};
  for (size_t i = 0; i < crm_fields().size(); ++i) {
    if (i == number % crm_fields().size()) continue;
    const CrmField& field = crm_fields()[i];
    const std::string& name = field.names[random() % field.names.size()];
    columns.emplace(columns.begin() + static_cast<ptrdiff_t>(random() % (columns.size() + 1)), name, field.pattern);
    truth.correspondences.insert({name, field.target});
  }
  return {table(id, columns), truth};
}

// About weather stations, with a few names that a customer list has too.
inline Schema weather(const std::string& id) {
  return table(id, {{"/name", "{North|South|Upper} {Ridge|Fell|Sound}"},
                    {"/level", "%##"},
                    {"/wind speed", "%.#"},
                    {"/humidity", "%#"},
                    {"/pressure", "10##"},
                    {"/observed", kDates}});
}

}  // namespace mkb
