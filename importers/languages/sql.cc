// SQL scripts and dumps: finds the statements, which may lack semicolons, and hands each to its reader.
#include "importers/languages/sql.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <unicode/unistr.h>

#include <algorithm>

#include "importers/languages/includes.h"
#include "importers/languages/languages.h"
#include "importers/languages/sql_rows.h"
#include "importers/text.h"
#include "schema/error.h"
#include "schema/text.h"

namespace mkb {
namespace {

// Statements that say nothing of a table's columns.
constexpr std::string_view kOtherVerbs =
    "select with update delete merge truncate set reset begin start commit rollback savepoint release end if else "
    "declare "
    "print lock unlock pragma analyze vacuum reindex cluster refresh flush optimize show explain call do execute exec "
    "return "
    "raiserror throw dbcc checkpoint backup exit quit security reassign purge attach detach alter drop comment use "
    "rename "
    "prepare deallocate exception when null disable enable";
constexpr std::string_view kModifiers =
    "or replace alter global local private temp temporary volatile transient unlogged external foreign virtual dynamic "
    "hybrid iceberg snapshot multiset materialized secure recursive force no noforce editionable noneditionable "
    "editioning unique clustered nonclustered columnstore bitmap fulltext spatial primary xml constraint public "
    "default "
    "trusted procedural sharded duplicated immutable blockchain";
constexpr std::string_view kRoutines = "procedure proc function trigger package event";
constexpr std::string_view kOtherObjects =
    "aggregate index sequence schema database user role extension synonym language rule policy operator cast collation "
    "server "
    "tablespace statistics publication subscription text catalog login stage file stream pipe tag masking row "
    "search vector warehouse directory partition access conversion data assembly context profile dimension";

size_t count_tables(std::string_view script) {
  static const RE2 kTable(R"((?i)\bcreate\s[\w\s]{0,30}?table\s)", RE2::Latin1);
  size_t count = 0;
  for (re2::StringPiece rest(script); RE2::FindAndConsume(&rest, kTable);) ++count;
  return count;
}

class ScriptReader {
 public:
  ScriptReader(std::string_view text, SqlHabits habits, size_t tables)
      : script_{.scanner = SqlScanner(text, habits), .catalog = Catalog(tables)}, habits_(habits) {}

  Schema read(std::string_view root) {
    bool at_start = true;
    bool selecting = false;
    for (SqlToken token = scanner_.peek(); token.kind != SqlToken::Kind::script_end; token = scanner_.peek()) {
      if (token.ends()) {
        at_start = scanner_.next().ends();
      } else if (read_client_command(token, at_start) || read_statement(token, at_start)) {
        at_start = true;
      } else {
        if (at_start && !token.is(kOtherVerbs)) {
          script_.note(token.text,
                       fmt::format("a statement that starts with \"{}\" was not understood, and was skipped.",
                                   clipped(token.text, 40)));
        }
        note_dynamic(scanner_.next());
        selecting = token.is("select") || (selecting && !at_start && !token.is("from merge fetch"));
        if (selecting && token.is("into") && scanner_.peek().text.find_first_of("@#") != 0) {
          script_.note(token.text, "SELECT INTO was skipped. If it makes a table, write a CREATE TABLE for it.");
        }
        at_start = false;
      }
    }
    return finish(root);
  }

 private:
  Schema finish(std::string_view root) {
    const size_t partitions = script_.catalog.partitions();
    Schema schema = script_.catalog.finish(root);
    schema.notes = std::move(script_.notes);
    if (script_.unread > kMaxNotes)
      schema.notes.push_back(fmt::format("There are {} more notes like these.", script_.unread - kMaxNotes));
    if (!script_.views.empty()) {
      schema.notes.push_back(
          fmt::format("Views are left out ({}), such as \"{}\".", script_.views.size(), *script_.views.begin()));
    }
    if (partitions > 0)
      schema.notes.push_back(fmt::format("Partitions ({}) are read as the tables that they are part of.", partitions));
    return schema;
  }

  void note_dynamic(const SqlToken& token) {
    static const RE2 kDefinition(R"((?is)^(?:\s*|.*\bbegin\b.*)(?:create\s+table|alter\s+table\s.*\badd\s+column)\s)");
    if (token.kind == SqlToken::Kind::string && RE2::PartialMatch(token.content, kDefinition)) {
      script_.note(token.text,
                   "a table is defined inside a string, which was not read. Write it as a plain statement.");
    }
  }

  // The lines that psql, SQL*Plus, sqlcmd, mysql and sqlite3 act on themselves. They need not be made of tokens.
  bool read_client_command(const SqlToken& token, bool at_start) {
    if (!token.starts_line && !at_start) return false;
    const bool command = token.is("\\ rem remark prompt pro delimiter") ||
                         (at_start && (token.text.starts_with('@') ||
                                       token.is(": . ! / source spool whenever define undefine accept pause "
                                                "connect conn column ttitle clear host")));
    if (!command) return false;
    const std::string_view line = trimmed(scanner_.line().value_or(""));
    static const RE2 kInclude(R"((?i)^(?:@|\\ir?\s|\\include|:r\s|\.read\s|source\s))");
    if (token.is("delimiter"))
      scanner_.set_delimiter(split(trimmed(line.substr(token.text.size())), ' ')[0].substr(0, kMaxDepth));
    if (RE2::PartialMatch(line, kInclude))
      script_.note(token.text, "this runs another script, which was not read. Join them into one file.");
    return true;
  }

  SqlToken second() const {
    SqlScanner ahead = scanner_;
    ahead.next();
    return ahead.next();
  }

  // Whether the next token begins a statement that matters, even with no semicolon before it.
  bool opens_statement() {
    const SqlToken& token = scanner_.peek();
    if (!token.is("create insert exec execute alter drop comment grant")) return false;
    if (token.is("alter drop")) return second().is("table type");
    if (token.is("insert")) return second().is_name() && !second().is("on to as");
    return !token.is("comment") || second().is("on");
  }

  // Whether the last token is a table's name, or ends DEFAULT VALUES or OVERRIDING SYSTEM VALUE.
  bool continues_clause() const {
    const auto before = [&](size_t places) {
      return tokens_.size() > places ? tokens_.end()[-1 - static_cast<ptrdiff_t>(places)] : SqlToken();
    };
    return before(1).is("into . default") || before(2).is("overriding");
  }

  // The tokens up to the statement's end, or through `last` outside any brackets.
  Tokens gather(const SqlToken& start, std::string_view last = "") {
    tokens_.clear();
    int depth = 0;
    while (!scanner_.peek().ends()) {
      // Some of the words that open a statement can also name a table or a column.
      const bool may_be_name =
          tokens_.empty() || tokens_.back().is(". table into exists only column add on to references") ||
          (!scanner_.peek().starts_line && depth == 0 && scanner_.peek().is("alter drop") && second().is("type"));
      if (depth == 0 && (!may_be_name || scanner_.peek().is("create")) && opens_statement()) break;
      add_token(script_, tokens_);
      depth += tokens_.back().is("(") ? 1 : tokens_.back().is(")") ? -1 : 0;
      if (depth < 0)
        scanner_.fail(tokens_.back().text, "this ) closes no (. Remove it, or add the one that is missing.");
      if (depth == 0 && tokens_.size() > 1 && tokens_.back().is(last) && !continues_clause()) break;
    }
    if (depth > 0) {
      scanner_.fail(start.text,
                    "a ( in this statement never closes. Check its brackets and quotes, or upload the file again if it "
                    "was cut short.");
    }
    pair_brackets(tokens_);
    return tokens_;
  }

  // What a routine's body creates or inserts is not in the database.
  void skip_routine(const SqlToken& start) {
    const bool batches = scanner_.has_batches();
    int depth = 0;
    for (SqlToken token = scanner_.next(); token.kind != SqlToken::Kind::script_end; token = scanner_.next()) {
      if (token.kind == SqlToken::Kind::batch_end) return;
      if (token.kind == SqlToken::Kind::semicolon && !batches && depth <= 0) return;
      if (token.is("begin case") && !scanner_.peek().is("tran transaction")) ++depth;
      if (token.is("end") && !scanner_.peek().is("if loop while repeat")) {
        --depth;
        if (scanner_.peek().is("case")) scanner_.next();
      }
      // Its terminator may be missing. No body in PL/SQL has a CREATE, and others have it only inside BEGIN.
      if (scanner_.peek().starts_line && scanner_.peek().is("create") &&
          (habits_.slash_batches || (depth <= 0 && !batches)))
        return;
    }
    if (depth > 0 || count_tables({start.text.data(), scanner_.peek().text.data()}) > 0) {
      script_.note(start.text,
                   "this routine lasts to the end of the file, so nothing after it was read. Check that it is complete "
                   "and ends with GO, / or the delimiter.");
    }
  }

  void skip_to(std::string_view words) {
    while (!scanner_.peek().ends() && !scanner_.next().is(words)) {
    }
  }

  void create(const SqlToken& start) {
    bool replace = false;
    bool temporary = false;
    bool global = false;
    bool is_virtual = false;
    while (scanner_.peek().is(kModifiers)) {
      const SqlToken modifier = scanner_.next();
      replace |= modifier.is("replace");
      global |= modifier.is("global");
      temporary |= modifier.is("temp temporary volatile");
      is_virtual |= modifier.is("virtual");
    }
    if (scanner_.peek().is("definer algorithm sql")) {
      while (!scanner_.peek().ends() && !scanner_.peek().is(kRoutines) && !scanner_.peek().is("view")) scanner_.next();
    }
    const SqlToken object = scanner_.peek();
    if (!object.ends()) scanner_.next();
    if (object.is(kRoutines) || (object.is("type") && scanner_.peek().is("body")) ||
        (object.is("table") && scanner_.peek().is("function"))) {
      skip_routine(start);
    } else if (object.is("table") && !is_virtual) {
      definitions_.create_table(start, gather(start), replace, temporary && !global);
    } else if (object.is("type domain")) {
      definitions_.create_type(gather(start));
    } else if (object.is("view")) {
      Tokens tokens = gather(start);
      take(tokens, "if not exists");
      script_.views.insert(ascii_lower(script_.table_name(take_name(tokens)).name));
    } else if (object.is("rule policy publication task")) {
      skip_to("");  // they may hold an INSERT that is not run
    } else {
      if (!object.is(kOtherObjects)) {
        script_.note(start.text,
                     fmt::format("CREATE {}{} was skipped.", is_virtual ? "VIRTUAL " : "", clipped(object.text, 40)));
      }
      Tokens tokens = gather(start);
      // Snowflake's GET_DDL lists each schema's tables after the schema, without its name.
      if (object.is("schema") && replace) script_.current_schema = script_.table_name(take_name(tokens)).name;
    }
  }

  void insert(const SqlToken& start) {
    do {
      const Tokens head = gather(start, "values value set select");
      if (after(head, "default values")) break;
      if (!head.empty() && head.back().is("values value")) {
        read_inserted_rows(script_, start, head.first(head.size() - 1));
      } else if (!head.empty() && head.back().is("set")) {
        const std::vector<SqlToken> table(head.begin(), head.end() - 1);
        read_assigned_row(script_, start, table, gather(start));
      } else if (script_.noted_rows.insert("").second) {
        script_.note(start.text, "an INSERT with no VALUES, such as this one, gives no samples.");
      }
    } while (scanner_.peek().is("into"));  // Oracle's INSERT ALL
    if (scanner_.peek().is("on as returning") || (!tokens_.empty() && tokens_.back().is("select"))) gather(start);
  }

  void choose_schema(Tokens tokens) {
    const auto name = take_name(tokens);
    if (!name.empty()) script_.current_schema = name.back();
  }

  bool read_statement(const SqlToken& start, bool at_start) {
    const bool anywhere = opens_statement() || start.is("revoke deny audit");
    if (!anywhere && !(at_start && start.is("copy replace rename use set alter"))) return false;
    if (start.is("set") && !second().is("search_path")) return false;
    if (start.is("alter") && !anywhere && !(habits_.go_batches && second().is(kRoutines))) return false;
    scanner_.next();
    if (start.is("create")) {
      create(start);
    } else if (start.is("insert replace")) {
      insert(start);
    } else if (start.is("grant revoke deny audit")) {
      skip_to("to from");  // the privileges look like statements
      gather(start);
    } else if (start.is("alter") && !anywhere) {
      skip_routine(start);
    } else {
      dispatch(start, gather(start));
    }
    return true;
  }

  void dispatch(const SqlToken& start, Tokens tokens) {
    if (start.is("copy")) {
      read_copied_rows(script_, start, tokens);
    } else if (start.is("exec execute")) {
      for (const SqlToken& token : tokens) note_dynamic(token);
      definitions_.call(tokens);
    } else if (start.is("use set")) {
      while (take_any(tokens, "search_path to = schema")) {
      }
      // In SQL Server a database is not a schema.
      if (!habits_.go_batches && !starts_with(tokens, "database warehouse role")) choose_schema(tokens);
    } else if (take(tokens, "on")) {
      definitions_.comment_on(start, tokens);
    } else if (take(tokens, "type")) {
      definitions_.alter_type(tokens);
    } else if (start.is("rename")) {
      take(tokens, "table");
      definitions_.rename_tables(tokens);
    } else if (take(tokens, "table")) {
      start.is("drop") ? definitions_.drop_tables(tokens) : definitions_.alter_table(start, tokens);
    }
  }

  SqlScript script_;
  SqlScanner& scanner_ = script_.scanner;
  SqlDefinitions definitions_{script_};
  std::vector<SqlToken> tokens_;
  SqlHabits habits_;
};

}  // namespace

Schema read_sql_script(std::string_view script, std::string_view root) {
  SqlHabits habits = guess_habits(script);
  const size_t tables = count_tables(script);
  try {
    return ScriptReader(script, habits, tables).read(root);
  } catch (const Error& first) {
    // A short script may have no sign of its dialect but \' itself, which ends a string in some and not in others.
    if (first.fault() != Fault::invalid || script.find("\\'") == std::string::npos) throw;
    habits.backslashes = !habits.backslashes;
    try {
      return ScriptReader(script, habits, tables).read(root);
    } catch (const Error&) {
      throw first;
    }
  }
}

Schema read_sql(const Input& input) {
  if (input.bytes.starts_with("PGDMP")) {
    throw Error(Fault::invalid,
                input.name + " is in pg_dump's custom format. Turn it into SQL with `pg_restore -f dump.sql`.");
  }
  // mysqldump names its encoding, and writes the bytes of a BLOB as they are, amid the text.
  const bool raw_bytes = input.options.encoding.empty() && input.bytes.size() < INT32_MAX &&
                         input.bytes.substr(0, kMaxValueBytes).find(" SET NAMES utf8") != std::string::npos;
  const std::string encoding = input.options.encoding.empty() ? detect_encoding(input.bytes) : input.options.encoding;
  std::string decoded;
  if (encoding != "UTF-8" || !input.options.encoding.empty()) {
    decoded = raw_bytes ? icu::UnicodeString::fromUTF8(input.bytes).toUTF8String(decoded)
                        : decode_text(input.bytes, encoding);
  }
  Schema schema = read_sql_script(decoded.empty() ? input.bytes : decoded, input.options.root);
  if (input.options.encoding.empty()) schema.guessed["encoding"] = raw_bytes ? "UTF-8" : encoding;
  if (schema.elements.empty()) {
    throw Error(Fault::invalid,
                fmt::format("{} leaves no table with columns. Upload the script that has the CREATE TABLE statements, "
                            "without a DROP TABLE after them. {}",
                            input.name, schema.notes.empty() ? "" : schema.notes.front()));
  }
  return schema;
}

}  // namespace mkb
