#include "knowledge/memory/corrections.h"

#include "base/log.h"
#include "base/text.h"
#include "knowledge/memory/concealment.h"
#include "knowledge/memory/query_shape.h"
#include "knowledge/memory/scope.h"
#include "knowledge/memory/wording.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>

namespace dbmcp {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t longestQuestion = 4000;

/// `stdio` and `http:127.0.0.1` are the same on every machine, and the file may travel between machines.
/// But a caller of replicas must be the same to each of them.
std::string authorOf(const Caller& caller, const Settings& settings) {
  bool shared = !caller.role.empty() || (!settings.memoryUrl.empty() && settings.transport == "http");
  return shared ? caller.name : fmt::format("{} ({})", localUser(), caller.name);
}

/// The name of the only source that it can be about, or nothing.
std::string onlySourceOf(const Correction& correction, const Sources& sources, const Call& call) {
  std::vector<Sighting> fitting = survey(sources.all(), call, 1s);
  std::erase_if(fitting, [&](const Sighting& seen) {
    return seen.schema && unmatchedIn(correction, {&seen, 1}).size() > 0;
  });
  return fitting.size() == 1 ? fitting.front().source->name() : "";
}

/// Each word in the singular and between spaces, so that one phrase holds another only as whole words.
std::string phraseOf(const std::vector<std::string>& words) {
  std::string phrase = " ";
  for (std::string_view word : words) {
    if (word.size() > 3 && word.ends_with('s') && !word.ends_with("ss"))
      word.remove_suffix(1);
    if (word.size() > 3 && (word.ends_with('e') || word.ends_with('y')))
      word.remove_suffix(word.ends_with("ie") ? 2 : 1);
    phrase.append(word) += ' ';
  }
  return phrase;
}

/// Calls `visit` with a hash of each name-like run of the text, until it returns true.
bool anyName(std::string_view text, const auto& visit) {
  std::size_t hash = 0;
  for (char c : text)
    if (isWordCharacter(c) || static_cast<unsigned char>(c) > 127)
      hash = hash * 131 + static_cast<unsigned char>(lower(c));
    else if (hash != 0 && visit(std::exchange(hash, 0)))
      return true;
  return hash != 0 && visit(hash);
}

enum class Touch { None, Table, Column };

/// A correction's columns are those of its tables, or of any table if it names none.
Touch touchOf(const Correction& correction, const QueryShape& shape, const SchemaView& schema) {
  Touch touch = Touch::None;
  for (const Table* table : shape.tables) {
    bool own = std::ranges::any_of(correction.tables, [&](const std::string& name) {
      return std::ranges::contains(schema.find(name), table);
    });
    touch = own ? Touch::Table : touch;
    for (const std::string& name : correction.columns)
      if (const Column* column = columnOf(*table, name, schema);
          column && (own || correction.tables.empty() || name.contains('.')) &&
          (shape.columns.contains(column) || shape.starred.contains(table)))
        return Touch::Column;
  }
  return touch;
}

} // namespace

struct Corrections::Loaded {
  /// What a question is matched against.
  struct Cues {
    std::vector<std::pair<std::string, double>> names;
    std::string text;
  };

  std::optional<FileStamp> stamp;
  std::string problem;
  std::vector<Correction> corrections;
  std::vector<Cues> cues;
  std::unordered_set<std::size_t> names; ///< A statement with none of these touches no correction,
  bool starMatters = false;              ///< unless it reads a column without naming it.

  void add(Correction correction) {
    Cues& cue = cues.emplace_back(Cues{.text = phraseOf(tellingWords(correction.text))});
    auto addName = [&](std::string_view name, double weight) {
      cue.names.emplace_back(phraseOf(plainWords(lastPart(name))), weight);
      anyName(lastPart(name), [&](std::size_t hash) { return names.insert(hash), true; });
    };
    for (const std::string& table : correction.tables)
      addName(table, 2);
    for (const std::string& column : correction.columns) {
      addName(column, 2);
      starMatters |= correction.tables.empty() || column.contains('.');
    }
    for (const std::string& keyword : correction.keywords)
      cue.names.emplace_back(phraseOf(plainWords(keyword)), 1.5);
    std::erase_if(cue.names, [](const auto& name) { return name.first == " "; });
    corrections.push_back(std::move(correction));
  }

  std::vector<const Correction*> ranked(std::string_view question,
                                        std::span<const std::string> tables) const {
    if (corrections.empty())
      return {};
    question = question.substr(0, longestQuestion);
    std::string asked = phraseOf(plainWords(question));
    std::set<std::string> topics;
    for (const std::string& word : tellingWords(question))
      topics.insert(phraseOf({word}));
    std::unordered_set<std::string> given;
    for (const std::string& table : tables)
      given.insert(lower(lastPart(table)));
    auto isGiven = [&](const std::string& table) { return given.contains(lower(lastPart(table))); };

    std::vector<std::pair<double, const Correction*>> scored;
    for (const auto& [correction, cue] : std::views::zip(corrections, cues)) {
      double score = std::ranges::any_of(correction.tables, isGiven) ? 3 : 0;
      for (const auto& [name, weight] : cue.names)
        score += asked.contains(name) ? weight : 0;
      for (const std::string& topic : topics)
        score += cue.text.contains(topic) ? 0.5 : 0;
      if (score >= (topics.size() == 1 ? 0.5 : 1))
        scored.emplace_back(-score, &correction);
    }
    std::ranges::sort(scored);
    return {std::from_range, scored | std::views::values};
  }

  bool mayBeTouchedBy(std::string_view statement) const {
    return (starMatters && (statement.contains('*') || statement.starts_with('{'))) ||
           (!names.empty() && anyName(statement, [&](std::size_t hash) { return names.contains(hash); }));
  }
};

/// Which corrections one caller may see.
class Corrections::Audience {
public:
  Audience(const Sources& sources, const Call& call)
      : sources_(sources), call_(call), author_(authorOf(call.caller, sources.settings())),
        concealment_(sources, call) {}

  bool hasRules() const { return concealment_.hasRules() || !sources_.role().empty(); }

  /// A caller's own words are not searched for hidden names, or saving a guess would tell if it is one.
  bool operator()(const Correction& correction) {
    if (correction.pending && (correction.author != author_ || correction.role != sources_.role()))
      return false;
    if (!isForRole(correction))
      return false;
    if (!hasRules())
      return true;
    return hasOpenScope(correction) &&
           (correction.pending || ((!correction.tables.empty() || !concealment_.inDoubt()) &&
                                   !concealment_.mentionsHidden(correction.text, correction.database)));
  }

private:
  /// What one role saved reaches another only through a configured source that both have: the same table's
  /// name, or that of an added source, may mean something else to each.
  bool isForRole(const Correction& correction) const {
    const bool foreign = !correction.role.empty() && correction.role != sources_.role();
    if (sources_.role().empty() || correction.database.empty())
      return sources_.role().empty() || !foreign;
    return std::ranges::any_of(sources_.all(), [&](const Source* source) {
      return canBeAbout(correction, *source) &&
             (correction.role == sources_.role() || !sources_.wasAdded(*source));
    });
  }

  /// Likewise, until it is approved, a name that does not exist counts as one that is hidden. For a role it
  /// always does.
  bool hasOpenScope(const Correction& correction) {
    std::vector<Sighting> visible;
    for (Source* source : sources_.all())
      visible.push_back({source, source->lastSchema()});
    const Unmatched unseen = unmatchedIn(correction, visible);
    if (unseen.size() == 0 || correction.pending || !sources_.role().empty())
      return unseen.size() == 0;

    if (whole_.empty())
      for (const Sighting& seen : visible)
        whole_.push_back(hidesAnything(seen.source->settings().permissions) ? unconcealed(*seen.source, call_)
                                                                            : seen);
    auto mayHideMore = [&](const Sighting& whole) {
      return canBeAbout(correction, *whole.source) && hidesAnything(whole.source->settings().permissions) &&
             (!whole.schema || (!unseen.columns.empty() &&
                                std::ranges::any_of(whole.schema->catalog().tables(), &Table::outlined)));
    };
    auto isHidden = [&](const std::string& name) {
      return concealment_.mentionsHidden(name, correction.database);
    };
    // A column may be hidden in a table other than those that the correction names.
    const Correction anywhere{.database = correction.database,
                              .columns = {unseen.columns.begin(), unseen.columns.end()}};
    return std::ranges::none_of(whole_, mayHideMore) && std::ranges::none_of(unseen.tables, isHidden) &&
           std::ranges::none_of(unseen.columns, isHidden) &&
           unmatchedIn(correction, whole_).size() == unseen.size() &&
           unmatchedIn(anywhere, whole_).size() == unmatchedIn(anywhere, visible).size();
  }

  const Sources& sources_;
  const Call& call_;
  std::vector<Sighting> whole_; ///< Read only once a scope has a name that is not visible.
  std::string author_;
  Concealment concealment_;
};

Corrections::Corrections(const Sources& sources) : sources_(sources), file_(sources.settings()) {}

std::shared_ptr<const Corrections::Loaded> Corrections::current(Clock::duration age) {
  std::scoped_lock lock(mutex_);
  Clock::time_point now = Clock::now();
  if (loaded_ && now - checked_ < age)
    return loaded_;
  checked_ = now;
  std::optional<FileStamp> stamp = file_.stamp();
  if (loaded_ && loaded_->stamp == stamp)
    return loaded_;
  Loaded next;
  try {
    for (Correction& correction : file_.read(JsonFile::Recency::Stamped))
      next.add(std::move(correction));
  } catch (const Error& error) {
    next = loaded_ ? *loaded_ : Loaded();
    next.problem = fmt::format("The corrections are {}. {}",
                               next.corrections.empty() ? "not in use" : "those read before the file broke",
                               error.what());
    warn(next.problem);
  }
  next.stamp = stamp;
  return loaded_ = std::make_shared<const Loaded>(std::move(next));
}

Corrections::Found Corrections::relevant(std::string_view question, std::span<const std::string> tables,
                                         std::string_view database, const Call& call) {
  if (!sources_.settings().useCorrections)
    return {};
  std::shared_ptr<const Loaded> loaded = current({});
  Found found{.problem = loaded->problem};
  std::vector<const Correction*> ranked = loaded->ranked(question, tables);
  if (ranked.empty())
    return found;

  Audience reaches(sources_, call);
  Source* chosen = database.empty() ? nullptr : &sources_.named(database);
  std::shared_ptr<const SchemaView> schema;
  if (chosen && sources_.all().size() > 1)
    schema = survey({&chosen, 1}, call, 1s).front().schema;
  if (!chosen && reaches.hasRules())
    survey(sources_.all(), call, 1min);
  auto isThere = [&](const std::string& table) { return !schema || !schema->find(table).empty(); };
  for (const Correction* correction : ranked)
    if ((!chosen || canBeAbout(*correction, *chosen)) &&
        (correction->tables.empty() || std::ranges::any_of(correction->tables, isThere)) &&
        reaches(*correction))
      found.corrections.push_back(*correction);
  return found;
}

std::vector<Correction> Corrections::all(bool reviewing, const Call& call) {
  if (!sources_.settings().useCorrections)
    return {};
  Audience reaches(sources_, call);
  if (reaches.hasRules())
    survey(sources_.all(), call, 1min);
  auto onceApproved = [](Correction correction) {
    correction.pending = false;
    return correction;
  };
  std::vector<Correction> seen = file_.read();
  std::erase_if(seen, [&](const Correction& correction) {
    return !reaches(correction) && !(reviewing && reaches(onceApproved(correction)));
  });
  return seen;
}

std::vector<std::string> Corrections::notesOn(std::string_view statement, Source& source, const Call& call) {
  if (!sources_.settings().useCorrections)
    return {};
  // Looking at the file for every call would be a twentieth of a small one's cost.
  std::shared_ptr<const Loaded> loaded = current(sources_.settings().memoryUrl.empty() ? 1ms : 250ms);
  const std::size_t longestNote = sources_.settings().maxBytes / 4;
  std::vector<std::string> notes;
  if (!loaded->problem.empty())
    notes.push_back(fitted(loaded->problem, longestNote));
  if (!loaded->mayBeTouchedBy(statement))
    return notes;
  Source* only = &source;
  std::shared_ptr<const SchemaView> schema = survey({&only, 1}, call, 1s).front().schema;
  if (!schema)
    return notes;

  QueryShape shape = shapeOf(statement, *schema);
  std::vector<std::tuple<bool, bool, const Correction*>> touched;
  for (const Correction& correction : loaded->corrections)
    if (Touch touch = canBeAbout(correction, source) ? touchOf(correction, shape, *schema) : Touch::None;
        touch != Touch::None)
      touched.emplace_back(touch == Touch::Table && !correction.columns.empty(), correction.pending,
                           &correction);
  if (touched.empty())
    return notes;
  std::ranges::sort(touched);

  constexpr std::size_t mostNotes = 8;
  Audience reaches(sources_, call);
  std::size_t bytes = 0;
  std::size_t leftOut = 0;
  for (const Correction* correction : touched | std::views::elements<2>) {
    if (!reaches(*correction))
      continue;
    if (notes.size() == mostNotes || bytes > sources_.settings().maxBytes / 8) {
      ++leftOut;
      continue;
    }
    notes.push_back(fitted(fmt::format("Correction {}{}: {}", abbreviate(correction->id, 100),
                                       correction->pending ? " (learned, not yet approved)" : "",
                                       abbreviate(correction->text, 1000)),
                           longestNote));
    bytes += toJson(json::string(notes.back())).size();
  }
  if (leftOut > 0)
    notes.push_back(fmt::format("{} more corrections apply: get_corrections finds them.", leftOut));
  return notes;
}

CorrectionsFile::Saved Corrections::save(Correction correction, const Call& call) {
  correction.author = authorOf(call.caller, sources_.settings());
  correction.role = sources_.role();
  if (!correction.role.empty() && correction.database.empty())
    correction.database = onlySourceOf(correction, sources_, call);
  correction.text = sources_.settings().redact(correction.text);
  Audience reaches(sources_, call);
  CorrectionsFile::Saved saved = file_.add(correction, [&](const Correction& old) {
    return (old.pending && old.author == correction.author && old.role == correction.role) || reaches(old);
  });
  std::scoped_lock lock(mutex_);
  checked_ = {};
  return saved;
}

std::vector<std::string> Corrections::slipsOf(const Correction& correction, const Call& call) const {
  std::vector<Source*> sources = sources_.all();
  std::erase_if(sources, [&](const Source* source) { return !canBeAbout(correction, *source); });
  return slipsIn(correction, survey(sources, call, 1s));
}

} // namespace dbmcp
