#include "tests/importers/reading.h"

namespace mkb {
namespace {

const std::string kHeader = "id,name,zip,height\n";
const std::string kBody = "1,Zoë,00501,1.71\n2,Bob,10115,1.8\n3,Cy,02134,1.65\n";

TEST(Csv, KeepsValuesAsTypedAndInfersTypes) {
  const Schema schema = read_as("people.csv", kHeader + kBody);
  EXPECT_THAT(paths_of(schema), ElementsAre("/id", "/name", "/zip", "/height"));
  EXPECT_THAT(element_at(schema, "/zip").values, ElementsAre("00501", "10115", "02134"));
  EXPECT_THAT(element_at(schema, "/zip").records, ElementsAre(0, 1, 2));
  EXPECT_EQ(element_at(schema, "/zip").type, Type::string);
  EXPECT_EQ(element_at(schema, "/height").type, Type::decimal);
  EXPECT_EQ(schema.guessed,
            (std::map<std::string, std::string>{{"delimiter", ","}, {"encoding", "UTF-8"}, {"header_row", "1"}}));
  EXPECT_THAT(schema.notes, testing::IsEmpty());
}

TEST(Csv, SaysWhereSpacesOrColonsMaySeparate) {
  const Schema words = read_as("a.txt", "first last town\nAnn Lee Pau\nBob Ray Leeds\n");
  EXPECT_THAT(paths_of(words), ElementsAre("/first last town"));
  EXPECT_THAT(words.notes, ElementsAre(HasSubstr("delimiter=space")));
  EXPECT_THAT(read_as("a.txt", "user:shell\nann:sh\n").notes, ElementsAre(HasSubstr("delimiter=colon")));
  for (const char* file : {"street address\n12 Main\n3 Oak\n", "time\n12:30:00\n13:00:05\n"}) {
    EXPECT_EQ(read_as("a.txt", file).elements.size(), 1U) << file;
    EXPECT_THAT(read_as("a.txt", file).notes, testing::IsEmpty()) << file;
  }
}

TEST(Csv, ReadsEveryWayOfSavingAsTheCleanFile) {
  const std::string clean = kHeader + kBody;
  const auto with = [&](char from, const std::string& to) {
    std::string changed;
    for (const char c : clean) changed += c == from ? to : std::string(1, c);
    return changed;
  };
  const Texts files = {with(',', ";"),
                       with(',', "\t"),
                       with(',', "|"),
                       with(',', ", "),
                       with('\n', "\r\n"),
                       with('\n', "\r"),
                       with('\n', ",\n"),
                       "\uFEFF" + clean,
                       "sep=;\n" + with(',', ";"),
                       clean.substr(0, clean.size() - 1),
                       "Staff, by height\n\n" + clean,
                       "Staff;;;\n;;;\n" + with(',', ";"),
                       "By,Ann\nOn,2024-01-31\n\n" + clean,
                       "Who,,Where,Size\n" + clean,
                       kHeader + ",,,m\n" + kBody,
                       kHeader + "\n,,,\n" + kBody + ",,,\n\n",
                       clean + "Total,,,5.16\n",
                       clean + "\nChecked in May",
                       clean + "Source: the census,,,\n",
                       clean + kHeader,
                       with(',', "^"),
                       with(',', ":"),
                       with(',', " "),
                       with(',', "\x01"),
                       with('\n', "\r\r\n"),
                       "\uFEFF\uFEFF" + clean,
                       "# select a, b, c, d from staff\n#\n" + clean,
                       kHeader + "--,----,---,------\n" + kBody + "\n(3 rows affected)\n",
                       "id,name,Facts,\n,,zip,height\n" + kBody,
                       "id,Person,,\n,name,zip,height\n" + kBody,
                       kHeader + "1,Zoë,=\"00501\",1.71\n" + kBody.substr(kBody.find("2,Bob"))};
  for (const std::string& file : files) {
    Schema schema = read_as("people.CSV", file);
    schema.elements.back().description.clear();
    EXPECT_EQ(schema.elements, read_as("people.csv", clean).elements) << file;
  }
}

TEST(Csv, SaysWhatItLeftOutOrDoubts) {
  EXPECT_THAT(read_as("a.csv", "Staff\n" + kHeader + kBody + "Total,,,5\n").notes,
              ElementsAre(HasSubstr("row 1, above"), HasSubstr("row 6, as notes")));
  EXPECT_THAT(read_as("a.csv", "Ann,31\nBob,45\nCy,27\n").notes, ElementsAre(HasSubstr("header_row=0")));
  EXPECT_THAT(read_as("a.csv", "Who,Facts\nname,age\nBob,45\nCy,27\n").notes, ElementsAre(HasSubstr("header_row=2")));
  EXPECT_THAT(read_as("a.csv", "Staff, 2nd floor\n\nname,job\nBob,chef\n").notes,
              ElementsAre(HasSubstr("header_row=3")));
}

TEST(Csv, SaysWhereRowsDoNotFitTheTable) {
  EXPECT_THAT(read_as("a.csv", "mpg,cyl\nMazda,21,6\nFiat,32,4\n").notes, ElementsAre(HasSubstr("Row 2 goes on past")));
  EXPECT_THAT(read_as("a.csv", kHeader + kBody + "\nroom,floor,seats\n7,2,12\n").notes,
              ElementsAre(HasSubstr("Row 6 may start another table")));
}

TEST(Csv, KeepsATableAboveAWiderRemark) {
  const Schema schema = read_as("a.csv", kHeader + kBody + "\nchecked,by,Ann,in,May\n");
  EXPECT_THAT(element_at(schema, "/zip").values, testing::Contains("00501"));
}

TEST(Csv, KeepsThinRowsOfData) {
  EXPECT_THAT(read_as("a.csv", "a,b\r\r\n1,x\r\r\n2,y\r\r\n3,z\r\r\n,last\r\r\n").elements[1].values,
              ElementsAre("x", "y", "z", "last"));
  const Schema schema =
      read_as("a.csv", "name,age,city,job\nBob,33,Rome,chef\nAl,40,Oslo,cook\nCy,unknown,,\nDee,,,\n");
  EXPECT_THAT(element_at(schema, "/name").values, ElementsAre("Bob", "Al", "Cy", "Dee"));
  std::string many = kHeader + kBody + kBody + kBody;
  for (int i = 0; i < 200; ++i) many += i < 100 ? "4,Al,1,2\n" : ",N" + std::to_string(i) + ",,\n";
  const Texts names = element_at(read_as("a.csv", many), "/name").values;
  ASSERT_EQ(names.size(), 209);
  EXPECT_TRUE(std::is_sorted(names.begin() + 109, names.end()));
}

TEST(Csv, NamesColumns) {
  const std::map<std::string, Texts> cases = {
      {" a/b ,x,x,,,empty\n1,2,3,4,,\n", {"/a~1b", "/x", "/x (2)", "/column 4", "/empty"}},
      {"x,x,x (2)\n1,2,3\n", {"/x", "/x (3)", "/x (2)"}},
      {"a;b;c", {"/a", "/b", "/c"}},
      {"1,Ann,a@b.org\n2,Bob,b@b.org\n", {"/column 1", "/column 2", "/column 3"}},
      {"Land,1999,2000\nFR,12,13\nDE,14,15\n", {"/Land", "/1999", "/2000"}},
      {",value\n0,1.5\n1,2.5\n", {"/column 1", "/value"}},
      {"x;y\n1,5;2,5\n3,5;4,5\n", {"/x", "/y"}},
      {"By,Ann\nOn,2024-01-31\n\nname,city\nBob,Rome\n", {"/name", "/city"}},
      {"Name\nSmith, John\nDoe, Jane\n", {"/Name"}},
      {"amount\n1,5\n2,25\n", {"/amount"}},
      {"tags\na;b\nc\nd;e\nf\n", {"/tags"}},
  };
  for (const auto& [file, paths] : cases) EXPECT_EQ(paths_of(read_as("a.csv", file)), paths) << file;
}

TEST(Csv, ReadsQuotes) {
  const std::string escaped = R"("say \"hi\", then go",1)"
                              "\n"
                              R"("C:\\",2)"
                              "\n"
                              R"("5\"",3)"
                              "\n";
  EXPECT_THAT(read_as("a.csv", "a,b\n" + escaped).elements[0].values,
              ElementsAre("say \"hi\", then go", "C:\\", "5\""));
  EXPECT_THAT(read_as("a.csv", "a,b\n\"C:\\\",1\n\"D:\\\",2\n").elements[0].values, ElementsAre("C:\\", "D:\\"));
  EXPECT_THAT(read_as("a.csv", "a,b\n\"x, \"\"y\"\"\nz\",1\n\"Rebs\" at rest,2\n5\" pipe,3\n").elements[0].values,
              ElementsAre("x, \"y\"\nz", "\"Rebs\" at rest", "5\" pipe"));
  EXPECT_THAT(read_as("a.tsv", "a\tb\n\"Tis\t1\nso\t2\n").elements[0].values, ElementsAre("\"Tis", "so"));
}

TEST(Csv, DecodesAndTakesOverrides) {
  EXPECT_THAT(paths_of(read_as("a.csv", std::string("\xFF\xFE\xE9\0\t\0b\0\n\0", 10))), ElementsAre("/é", "/b"));
  const Schema schema = read_as("a.csv", "x y\n\x96\xBC\x91\x4F b\n1 2\n",
                                {.delimiter = "space", .encoding = "Shift_JIS", .header_row = 2});
  EXPECT_THAT(paths_of(schema), ElementsAre("/名前", "/b"));
  EXPECT_THAT(schema.guessed, testing::IsEmpty());
  EXPECT_THAT(read_as("a.csv", "a,b\n", {.header_row = 0}).elements[1].values, ElementsAre("b"));
  const std::string french = "prénom;ville\nAndré;Besançon\nHélène;Orléans, près de la forêt\n";
  EXPECT_EQ(read_as("a.csv",
                    "pr\xE9nom;ville\nAndr\xE9;Besan\xE7on\nH\xE9l\xE8ne;Orl\xE9"
                    "ans, pr\xE8s de la for\xEAt\n")
                .elements,
            read_as("a.csv", french).elements);
}

TEST(Csv, RefusesWithThePlaceAndTheCause) {
  const std::map<std::string, std::string> cases = {
      {kHeader + kBody + "4,Di", "middle of row 5, after 2 of 4"},
      {kHeader + "1,\"Zo", "inside a quoted cell of row 2"},
      {"a,b\n1,\"x\n2,\"y\"\n", "row 2 runs into the next lines"},
      {" \n", "is empty"},
      {"%PDF-1.7", "is a PDF"},
      {"<!DOCTYPE html><p>Sign in", "a web page"},
      {"[{\"a\": 1}]", "format=json"},
      {zipped({{"a", "b"}}), "is a workbook or a ZIP"},
      {std::string(kMaxElements, ',') + "x\n", "more than 50000 cells"},
  };
  for (const auto& [file, cause] : cases) EXPECT_THAT(refusal_of("a.csv", file), HasSubstr(cause));
  EXPECT_THAT(refusal_of("a.csv", "a\nb\n\xE9\n", {.encoding = "utf8"}), HasSubstr("Line 3"));
  EXPECT_THAT(refusal_of("a.csv", "a\n", {.encoding = "runes"}), HasSubstr("not known"));
  EXPECT_THAT(refusal_of("a.csv", "a\n\nb\n", {.header_row = 2}), HasSubstr("Row 2 is blank"));
  EXPECT_THAT(refusal_of("a.csv", "a\n", {.header_row = 4}), HasSubstr("ends before row 4"));
}

std::string workbook_of(const std::string& rows, const std::string& properties = "", const std::string& tail = "") {
  const auto relation = [](const std::string& kind, const std::string& target) {
    return "<Relationship Id='" + target + "' Type='http://x/" + kind + "' Target='" + target + "'/>";
  };
  return zipped({
      {"_rels/.rels", "<Relationships>" + relation("officeDocument", "xl/workbook.xml") + "</Relationships>"},
      {"xl/_rels/workbook.xml.rels", "<Relationships>" + relation("worksheet", "1.xml") +
                                         relation("worksheet", "/xl/2.xml") + relation("styles", "styles.xml") +
                                         relation("sharedStrings", "texts.xml") + "</Relationships>"},
      {"xl/workbook.xml",
       "<workbook xmlns:r='urn:r'><workbookPr " + properties +
           "/><sheets><sheet name='Staff' r:id='1.xml'/><sheet name='Rooms' r:id='/xl/2.xml' state='hidden'/></sheets>"
           "<definedNames><definedName name='Places'>Rooms!$A$1:$A$9</definedName></definedNames></workbook>"},
      {"xl/styles.xml",
       "<styleSheet><numFmts><numFmt numFmtId='164' formatCode='00000'/>"
       "<numFmt numFmtId='165' formatCode='[Red]0.0 \"days\"'/></numFmts><cellStyleXfs><xf "
       "numFmtId='14'/></cellStyleXfs>"
       "<cellXfs><xf/><xf numFmtId='14'/><xf numFmtId='164'/><xf numFmtId='165'/><xf "
       "numFmtId='20'/></cellXfs></styleSheet>"},
      {"xl/Texts.xml",
       "<sst><si><r><t>val</t></r><r><t>ue</t></r><rPh><t>guide</t></rPh></si><si><t>a_x000A_b</t></si></sst>"},
      {"xl/1.xml", "<worksheet><sheetData><row r='2'><c r='B2' t='s'><v>0</v></c></row>" + rows + "</sheetData>" +
                       tail + "</worksheet>"},
      {"xl/2.xml",
       "<worksheet><sheetData><row><c t='inlineStr'><is><t>room</t></is></c></row></sheetData></worksheet>"},
  });
}

std::string cell_row(const std::string& attributes, const std::string& content) {
  return "<row><c/><c " + attributes + ">" + content + "</c></row>";
}

TEST(Xlsx, SpellsCellsAsTheirAuthorDid) {
  const Schema schema =
      read_as("a.xlsx", workbook_of(cell_row("s='1'", "<v>45322</v>") + cell_row("s='1'", "<v>45322.75</v>") +
                                    cell_row("s='4'", "<v>0.5</v>") + cell_row("s='2'", "<v>501</v>") +
                                    cell_row("s='3'", "<v>5.0000000000000003E-2</v>") + cell_row("t='b'", "<v>1</v>") +
                                    cell_row("", "<f>1+1</f><v>2.0</v>") + cell_row("t='s'", "<v>1</v>")));
  EXPECT_THAT(paths_of(schema), ElementsAre("/Staff", "/Staff/value", "/Rooms", "/Rooms/room"));
  EXPECT_THAT(schema.elements[1].values,
              ElementsAre("2024-01-31", "2024-01-31T18:00:00", "12:00:00", "00501", "0.05", "TRUE", "2", "a\nb"));
  EXPECT_EQ(schema.guessed.at("header_row of Staff"), "2");
}

TEST(Xlsx, CountsFrom1904AndPicksASheet) {
  const std::string book = workbook_of(cell_row("s='1'", "<v>43860</v>"), "date1904='1'");
  const Schema schema = read_as("a.xlsx", book, {.root = "staff"});
  EXPECT_THAT(paths_of(schema), ElementsAre("/Staff", "/Staff/value"));
  EXPECT_THAT(schema.elements[1].values, ElementsAre("2024-01-31"));
  EXPECT_THAT(refusal_of("a.xlsx", book, {.root = "Pay"}), HasSubstr("Staff, Rooms"));
}

TEST(Xlsx, TakesOneHeaderRowThoughAnotherSheetIsShorter) {
  EXPECT_THAT(paths_of(read_as("a.xlsx", workbook_of(""), {.header_row = 2})), ElementsAre("/Staff", "/Staff/value"));
}

TEST(Xlsx, TakesEnumerationsFromDropDownLists) {
  const auto listed = [](const std::string& attributes, const std::string& content) {
    const std::string list = "<dataValidation type='list' " + attributes + ">" + content + "</dataValidation>";
    return read_as("a.xlsx", workbook_of("", "", list)).elements[1].enumeration;
  };
  EXPECT_THAT(listed("sqref='D1 B3:B99'", "<formula1>\"open, paid\"</formula1>"), ElementsAre("open", "paid"));
  EXPECT_THAT(listed("sqref='B:B'", "<formula1>Places</formula1>"), ElementsAre("room"));
  EXPECT_THAT(listed("", "<formula1><f>'Rooms'!$A:$A</f></formula1><sqref>B3</sqref>"), ElementsAre("room"));
  EXPECT_THAT(listed("sqref='B1'", "<formula1>Places</formula1>"), testing::IsEmpty());
  EXPECT_THAT(listed("sqref='B3' errorStyle='warning'", "<formula1>Places</formula1>"), testing::IsEmpty());
  EXPECT_THAT(listed("sqref='B3'", "<formula1>INDIRECT(A3)</formula1>"), testing::IsEmpty());
  EXPECT_THAT(read_as("a.xlsx", workbook_of("")).notes, ElementsAre(HasSubstr("\"Rooms\": It is hidden")));
}

TEST(Xlsx, RefusesWhatIsNotAWholeWorkbook) {
  EXPECT_THAT(refusal_of("a.xlsx", workbook_of("").substr(0, 500)), HasSubstr("cut short"));
  EXPECT_THAT(refusal_of("a.xlsx", "a,b\n"), HasSubstr("not a ZIP or an XLSX"));
  EXPECT_THAT(refusal_of("a.xlsx", "\xD0\xCF\x11\xE0"), HasSubstr("old .xls"));
  EXPECT_THAT(refusal_of("a.xlsx", workbook_of(cell_row("t='s'", "<v>9</v>"))), HasSubstr("text is missing"));
}

}  // namespace
}  // namespace mkb
