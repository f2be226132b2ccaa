#include "schema/types.h"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include "schema/text.h"

namespace mkb {
namespace {

using TypeWords = std::unordered_map<std::string_view, Type>;

TypeWords index_words(std::initializer_list<std::pair<Type, std::string_view>> lists) {
  TypeWords index;
  for (const auto& [type, list] : lists) {
    for (const std::string_view word : split(list, ' ')) index[word] = type;
  }
  return index;
}

// Each `take` consumes what it names from the front, if that is there.
struct ValueScanner {
  std::string_view rest;

  bool take(std::string_view token) {
    if (!rest.starts_with(token)) return false;
    rest.remove_prefix(token.size());
    return true;
  }
  bool take_any(std::initializer_list<std::string_view> tokens) {
    return std::ranges::any_of(tokens, [&](std::string_view token) { return take(token); });
  }
  std::string_view take_range(char first, char last) {
    size_t size = 0;
    while (size < rest.size() && rest[size] >= first && rest[size] <= last) ++size;
    const std::string_view run = rest.substr(0, size);
    rest.remove_prefix(size);
    return run;
  }
  std::string_view take_digits() { return take_range('0', '9'); }
};

// Most numbers are written like 12 or -0.5, and this is several times as fast as type_of_number.
Type type_of_plain_number(std::string_view value) {
  ValueScanner in{value.substr(value[0] == '-' ? 1 : 0)};
  const std::string_view lead = in.take_digits();
  if (lead.empty() || (lead.size() > 1 && lead[0] == '0')) return Type::unknown;
  if (in.rest.empty()) return Type::integer;
  return in.take(".") && !in.take_digits().empty() && in.rest.empty() ? Type::decimal : Type::unknown;
}

Type type_of_number(ValueScanner in) {
  const auto take_sign = [&] { return in.take_any({"-", "+", "−"}); };
  const auto take_currency = [&] { return in.take_any({"$", "€", "£", "¥"}); };
  const auto take_space = [&] { return in.take_any({" ", "\u00A0", "\u202F"}); };
  const bool bracketed = in.take("(");
  take_sign();
  if (take_currency()) take_space();
  const std::string_view lead = in.take_digits();
  if (lead.size() > 1 && lead[0] == '0') return Type::string;
  if (in.rest.empty()) return lead.empty() || bracketed ? Type::string : Type::integer;

  const auto take_groups = [&](std::string_view mark) {
    int groups = 0;
    for (ValueScanner next = in; next.take(mark) && next.take_digits().size() == 3; in = next) ++groups;
    return groups;
  };
  if (!lead.empty() && lead.size() <= 3 && lead != "0") {
    const ValueScanner ungrouped = in;
    for (const std::string_view mark : {",", ".", "'", " ", "\u00A0", "\u202F"}) {
      const int groups = take_groups(mark);
      if (groups == 1 && mark == "." && !in.rest.starts_with(',')) in = ungrouped;  // 1.234 is a fraction
      if (groups > 0) break;
    }
  }
  bool fraction = in.take_any({".", ","});
  if (fraction ? in.take_digits().empty() : lead.empty()) return Type::string;
  if (in.take("e")) {
    take_sign();
    if (in.take_digits().empty()) return Type::string;
    fraction = true;
  }
  take_space();
  if (!in.take_any({"%", "-"})) take_currency();
  if (bracketed != in.take(")") || !in.rest.empty()) return Type::string;
  return fraction ? Type::decimal : Type::integer;
}

bool is_time_of_day(ValueScanner in) {
  const std::string_view hour = in.take_digits();
  if (hour.empty() || hour.size() > 2 || !in.take(":") || in.take_digits().size() != 2) return false;
  if (in.take(":") && in.take_digits().size() != 2) return false;
  if (in.take(".")) in.take_digits();
  in.take(" ");
  in.take_any({"am", "pm", "z", "utc", "gmt"});
  if (in.take_any({"+", "-"}) && !in.take_digits().empty() && in.take(":")) in.take_digits();
  return in.rest.empty();
}

bool is_month_name(std::string_view word) {
  static constexpr std::array<std::string_view, 12> kMonths = {"january",   "february", "march",    "april",
                                                               "may",       "june",     "july",     "august",
                                                               "september", "october",  "november", "december"};
  return word.size() >= 3 && std::ranges::any_of(kMonths, [&](auto month) { return month.starts_with(word); });
}

// A year, a month and a day in one of the three usual orders, and perhaps a time.
Type type_of_date(ValueScanner in) {
  std::string shape;  // y: four digits; m: could be a month or a day; d: could be a day; n: another two digits
  bool spaced = false;
  bool named = false;
  for (int part = 0; part < 3; ++part) {
    if (part > 0 && !in.take_any({"-", "/", ". ", ".", ", "})) {
      if (!in.take(" ")) return Type::string;
      spaced = true;
    }
    const std::string_view digits = in.take_digits();
    if (digits.empty()) {
      if (!is_month_name(in.take_range('a', 'z'))) return Type::string;
      named = true;
      shape += 'm';
    } else if (digits.size() == 4) {
      shape += 'y';
    } else if (digits.size() <= 2) {
      if (part == 2 && digits.size() == 1 && shape[0] != 'y') return Type::string;  // a version, such as 1.2.3
      const int number = std::stoi(std::string(digits));
      shape += number == 0 || number > 31 ? 'n' : number > 12 ? 'd' : 'm';
    } else {
      return Type::string;
    }
  }
  const std::string day_and_month = shape[0] == 'y' ? shape.substr(1) : shape.substr(0, 2);
  if ((spaced && !named) || (day_and_month != "mm" && day_and_month != "md" && day_and_month != "dm")) {
    return Type::string;
  }
  if (in.rest.empty()) return Type::date;
  return in.take_any({"t", " ", ", "}) && is_time_of_day(in) ? Type::datetime : Type::string;
}

}  // namespace

Type type_of_declaration(std::string_view declared) {
  static const TypeWords kWords = index_words({
      {Type::string,
       "string str text char character varchar varchar2 nchar nvarchar nvarchar2 ntext national bpchar tinytext "
       "mediumtext longtext citext clob nclob enum enumeration set uuid guid uniqueidentifier inet cidr url uri anyuri "
       "email token normalizedstring nmtoken nmtokens name ncname qname language idref idrefs interval duration code "
       "identifier select radio textarea password tel search"},
      {Type::integer,
       "int integer bigint smallint tinyint mediumint byteint int2 int4 int8 int16 int32 int64 long short byte serial "
       "bigserial smallserial unsigned unsignedint unsignedlong unsignedshort unsignedbyte positiveinteger "
       "negativeinteger "
       "nonnegativeinteger nonpositiveinteger year gyear"},
      {Type::decimal,
       "decimal dec numeric number bignumeric float float4 float8 float32 float64 double real binary_float "
       "binary_double money smallmoney currency amount quantity percent percentage"},
      {Type::boolean, "boolean bool bit checkbox indicator"},
      {Type::date, "date"},
      {Type::time, "time timetz time-millis time-micros"},
      {Type::datetime,
       "datetime date-time datetime-local datetime2 datetimeoffset datetimestamp smalldatetime timestamp timestamptz "
       "timestamp_ntz timestamp_ltz timestamp_tz timestamp-millis timestamp-micros"},
      {Type::binary,
       "binary varbinary blob tinyblob mediumblob longblob bytea bytes raw image rowversion base64binary hexbinary"},
      {Type::object, "object record struct map json jsonb variant"},
  });
  const std::string lower = ascii_lower(declared);
  const std::string_view head = trimmed(std::string_view(lower).substr(0, lower.find('(')));
  std::string_view word = head.substr(0, head.find(' '));
  word.remove_prefix(word.find(':') + 1);
  word.remove_prefix(word.starts_with('[') ? 1 : 0);
  const auto found = kWords.find(word.substr(0, word.find_first_of("[].<")));
  if (found == kWords.end()) return Type::unknown;

  // NUMBER(8) and DECIMAL(8, 0) have no fraction.
  const size_t open = lower.find('(');
  if (open != std::string::npos && (word == "number" || word == "numeric" || word == "decimal")) {
    const size_t comma = lower.find(',', open);
    const bool whole =
        comma == std::string::npos ? !lower.ends_with("(*)") : trimmed(lower.c_str() + comma + 1).starts_with('0');
    if (whole) return Type::integer;
  }
  if (word == "bit" && lower != "bit" && lower != "[bit]" && !lower.ends_with("(1)")) return Type::binary;
  return found->second;
}

Type type_of_value(std::string_view value) {
  static const TypeWords kWords = index_words({
      {Type::unknown, "na n/a n.a. nan null none nil - -- . ? \\n #n/a #div/0! #value! #ref! #num! #name? #null!"},
      {Type::boolean, "true false yes no"},
  });
  constexpr size_t kLongestTypedValue = 48;
  value = trimmed(value);
  if (value.empty()) return Type::unknown;
  if (value.size() > kLongestTypedValue) return Type::string;
  if (const Type plain = type_of_plain_number(value); plain != Type::unknown) return plain;
  const std::string lower = ascii_lower(value);
  if (const auto found = kWords.find(lower); found != kWords.end()) return found->second;
  if (std::ranges::none_of(lower, [](char c) { return c >= '0' && c <= '9'; })) return Type::string;
  if (const Type number = type_of_number({lower}); number != Type::string) return number;
  return is_time_of_day({lower}) ? Type::time : type_of_date({lower});
}

Type type_of_values(std::span<const std::string> values) {
  const size_t tolerance = values.size() / 20;
  std::array<size_t, kTypeCount> counts{};
  const auto count = [&](Type type) -> size_t& { return counts.at(static_cast<size_t>(type)); };
  for (const std::string& value : values) {
    const Type type = type_of_value(value);
    // One code with a leading zero shows that the others are codes too.
    if (type == Type::string && value.starts_with('0') && value.find_first_not_of("0123456789") == std::string::npos) {
      return Type::string;
    }
    if (++count(type) > tolerance && type == Type::string) return Type::string;
  }
  const size_t known = values.size() - count(Type::unknown);
  if (known == 0) return Type::unknown;
  if (count(Type::decimal) > 0) count(Type::decimal) += std::exchange(count(Type::integer), 0);
  if (count(Type::datetime) > 0) count(Type::datetime) += std::exchange(count(Type::date), 0);
  const auto* most = std::max_element(counts.cbegin() + 1, counts.cend());
  return *most + known / 20 >= known ? static_cast<Type>(most - counts.cbegin()) : Type::string;
}

void infer_types(Schema& schema) {
  for (Element& element : schema.elements) {
    if (element.type == Type::unknown && !element.declared_type.empty()) {
      element.type = type_of_declaration(element.declared_type);
    }
    if (element.type == Type::unknown) element.type = type_of_values(element.values);
    if (element.type == Type::unknown && !element.leaf && element.values.empty()) element.type = Type::object;
  }
}

}  // namespace mkb
