#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "learners/text/tokens.h"
#include "learners/text/values.h"
#include "learners/text/words.h"

namespace mkb {
namespace {

using testing::ElementsAre;

std::string reading(std::string_view name) {
  std::string text;
  for (const Word& word : read_name(name_tokens(name))) (text += text.empty() ? "" : " ") += word.text;
  return text;
}

std::vector<std::string_view> kind_names(Kinds kinds) {
  std::vector<std::string_view> found;
  for (size_t kind = 0; kind < kKindCount; ++kind) {
    if ((kinds >> kind & 1) != 0) found.push_back(kind_name(kind));
  }
  return found;
}

TEST(Tokens, AreTheSameInEveryStyle) {
  for (const char* name :
       {"shipToCity", "ShipToCity", "ship_to_city", "SHIP-TO-CITY", " ship to\u00a0city", "ship.to/city"}) {
    EXPECT_THAT(tokens_of(name), ElementsAre("ship", "to", "city")) << name;
  }
  EXPECT_THAT(tokens_of("XMLFile2"), ElementsAre("xml", "file", "2"));
  EXPECT_THAT(tokens_of("userIDs"), ElementsAre("user", "ids"));
}

TEST(Tokens, IgnoreCaseAccentsAndWidthInAnyScript) {
  for (const auto& [one, other] : {std::pair("Prénom", "PRENOM"),
                                   {"Pre\u0301nom", "prénom"},
                                   {"Straße", "STRASSE"},
                                   {"ДатаЗаказа", "дата_заказа"},
                                   {"Πόλη", "ΠΟΛΗ"},
                                   {"ＩＤ", "id"}}) {
    EXPECT_EQ(tokens_of(one), tokens_of(other)) << one;
    EXPECT_FALSE(tokens_of(one).empty()) << one;
  }
}

TEST(Tokens, AreFoundInScriptsWithoutSpaces) {
  EXPECT_THAT(tokens_of("顧客住所"), ElementsAre("顧客", "住所"));
  EXPECT_THAT(tokens_of("ชื่อลูกค้า"), ElementsAre("ชื่อ", "ลูกค้า"));
}

TEST(Tokens, KeepSymbolsOnlyIfAsked) {
  EXPECT_THAT(tokens_of("$70,000"), ElementsAre("70", "000"));
  EXPECT_THAT(tokens_of("$70,000", Symbols::keep), ElementsAre("$", "70", ",", "000"));
}

TEST(Tokens, ShareAStemAcrossEndings) {
  EXPECT_EQ(stem_of("shipping"), stem_of("ships"));
  EXPECT_NE(stem_of("shipping"), stem_of("shopping"));
}

TEST(Names, OfSymbolsAloneStillSaySomething) {
  EXPECT_EQ(reading("#"), "number");
  EXPECT_EQ(reading("%"), "percent");
  EXPECT_EQ(reading("★"), "★");
  EXPECT_EQ(reading("name*"), "name");
}

TEST(Names, AreSpeltOut) {
  EXPECT_EQ(reading("qty"), "quantity");
  EXPECT_EQ(reading("CUST_NO"), "customer number");
  EXPECT_EQ(reading("shiptoaddr"), "ship to address");
  EXPECT_THAT(reading("dob"), testing::AllOf(testing::HasSubstr("birth"), testing::HasSubstr("date")));
}

TEST(Names, ThatAreWordsAreNotSplit) {
  for (const char* word : {"carpet", "notice", "therapist", "passage"}) EXPECT_EQ(reading(word), word);
}

TEST(Words, AreNearerTheirSynonymsThanStrangers) {
  const auto similarity = [](std::string_view a, std::string_view b) {
    return word_similarity(read_name(name_tokens(a)).at(0), read_name(name_tokens(b)).at(0));
  };
  EXPECT_FLOAT_EQ(similarity("prices", "price"), 1);
  EXPECT_GT(similarity("vendor", "supplier"), 0.5);
  EXPECT_LT(similarity("vendor", "weight"), 0.2);
}

TEST(Words, TakeSides) {
  const auto opposed = [](std::string_view a, std::string_view b) {
    const Phrase first = read_name(name_tokens(a));
    const Phrase second = read_name(name_tokens(b));
    return compare_sides(std::array{&first}, std::array{&second}).opposed > 0;
  };
  EXPECT_TRUE(opposed("start date", "end date"));
  EXPECT_TRUE(opposed("bill_to", "ship_to"));
  EXPECT_TRUE(opposed("minPrice", "maxPrice"));
  EXPECT_FALSE(opposed("start date", "begin date"));
  EXPECT_FALSE(opposed("start date", "date"));
}

TEST(ValueKinds, AreToldInAnySpelling) {
  const std::map<std::string_view, std::vector<std::string_view>> examples = {
      {"dates",
       {"2024-03-09", "9/3/2024", "09.03.24", "9 March 2024", "Mar 9, 2024", "20240309", "2024-03-09T10:00:00Z"}},
      {"amounts of money", {"$1,200", "1.200,50 €", "EUR 12", "19.99"}},
      {"phone numbers", {"(206) 555-0100", "+44 20 7946 0000", "206.555.0100"}},
      {"e-mail addresses", {"Ann.Lee@example.org"}},
      {"codes", {"AB-1234", "CSE142"}},
      {"yes and no", {"yes", "No", "TRUE"}}};
  for (const auto& [kind, values] : examples) {
    for (const std::string_view value : values)
      EXPECT_THAT(kind_names(kinds_of_value(value)), testing::Contains(kind)) << value;
  }
  for (const char* value : {"yes", "Ann Lee", "12", "a quiet street"}) {
    EXPECT_THAT(kind_names(kinds_of_value(value) & strict_kinds()), testing::IsEmpty()) << value;
  }
}

TEST(Numbers, AreReadAsPeopleWriteThem) {
  for (const char* value : {"1200.5", "1,200.50", "1.200,50", "$1,200.50", "1.2005e3"}) {
    EXPECT_THAT(number_in(value), testing::Optional(testing::DoubleEq(1200.5))) << value;
  }
  EXPECT_EQ(number_in("-15%"), -15);
  for (const char* value : {"", "twelve", "2024-03-09", "nan", "inf"})
    EXPECT_EQ(number_in(value), std::nullopt) << value;
}

TEST(Shapes, KeepPunctuationAndDropTheRest) {
  EXPECT_EQ(shape_of("(206) 555-0100", false), "(999) 999-9999");
  EXPECT_EQ(shape_of("(206) 555-0100", true), "(9) 9-9");
}

}  // namespace
}  // namespace mkb
