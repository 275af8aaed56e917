#include "context/finder.h"

#include "base/text.h"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace dbmcp::context {
namespace {

constexpr std::size_t mostBytes = 8000;
constexpr std::size_t longestQuestion = 10'000;
/// More than this could never fit.
constexpr std::size_t mostTables = 100;
constexpr std::size_t mostGlosses = 8;
constexpr std::size_t examplesThatRank = 3;
constexpr std::size_t mostPassages = 3;

/// A term of the vocabulary speaks for the tables and columns that its meaning names.
void addGlosses(Evidence& evidence, const Dossier& dossier, const Question& question) {
  auto named = std::views::filter([&](const Gloss& gloss) { return isNamed(gloss, question); });
  for (const Gloss& gloss : dossier.glosses() | named | std::views::take(mostGlosses))
    for (const Mention& mention :
         dossier.lexicon().mentions(Question(gloss.group + ' ' + toJson(gloss.meaning))))
      if (mention.strength >= 0.6F)
        evidence.addParaphrase(question, gloss.term, mention);
}

/// A keyword may begin a longer word, as "yield" does "yields".
bool hasKeyword(std::string_view text, const SourceSettings& source) {
  return std::ranges::any_of(source.keywords, [&](const std::string& keyword) {
    std::string said = lower(text);
    std::string sought = lower(keyword);
    for (std::size_t at = said.find(sought); at != std::string::npos; at = said.find(sought, at + 1))
      if (at == 0 || !isWordCharacter(said[at - 1]))
        return true;
    return false;
  });
}

Evidence evidenceOf(const Searched& source, const Question& question, std::string_view text) {
  const Dossier& dossier = *source.dossier;
  Evidence evidence{&dossier.lexicon(), dossier.lexicon().mentions(question),
                    std::vector<float>(dossier.tables().size()), hasKeyword(text, dossier.source())};
  addGlosses(evidence, dossier, question);
  for (auto [table, uses] : source.usage->tables)
    evidence.favour[dossier.placeOf(*table)] = static_cast<float>(0.3 * uses / (uses + 3));
  return evidence;
}

/// Part of a value may help to rank, and yet be noise: if it is a small part made of common words, or a
/// better value of its source has taken one of its words.
bool isWorthShowing(const ValueMatch& match, bool literal, std::span<const ValueMatch> better) {
  auto takesWords = [&](const ValueMatch& other) {
    return other.whole && other.source == match.source && other.words.size() >= match.words.size() &&
           std::ranges::find_first_of(match.words, other.words, {}, &ValueMatch::Word::offset,
                                      &ValueMatch::Word::offset) != match.words.end();
  };
  return match.whole || ((literal || match.share >= 0.5) && std::ranges::none_of(better, takesWords));
}

std::size_t placeOf(const Source& source, const Found& found) {
  auto settingsOf = [](const Searched& each) { return &each.dossier->source(); };
  return static_cast<std::size_t>(std::ranges::find(found.sources, &source.settings(), settingsOf) -
                                  found.sources.begin());
}

} // namespace

Searched Finder::open(const Sighting& sighting, std::vector<std::string>& notes, const Call& call) {
  const Source& source = *sighting.source;
  ProfileFile::State profile = knowledge_.profiles.at(&source).current();
  dbt::ProjectFile::State project = knowledge_.projects.at(&source).current(*sighting.schema, call.stop);
  if (!profile.problem.empty())
    notes.push_back(Meanings(*sighting.schema, profile).problem());
  if (!project.problem.empty())
    notes.push_back(project.problem);

  Records records{sighting.schema, knowledge_.index.findings(sighting), profile.profile, project.project};
  std::shared_ptr<const Usage> usage = knowledge_.popularity.usage(source, sighting.schema);
  std::scoped_lock lock(mutex_);
  std::shared_ptr<const Dossier>& dossier = dossiers_[&source];
  if (!dossier || dossier->records() != records)
    dossier = std::make_shared<const Dossier>(source.settings(), std::move(records));
  return {dossier, std::move(usage)};
}

void Finder::addValues(Found& found, const Question& question, std::string_view text,
                       std::span<const Sighting> sightings) {
  for (ValueMatch& match : knowledge_.index.lookUp(text, sightings)) {
    std::size_t source = placeOf(*match.source, found);
    std::string said;
    for (auto [offset, size] : match.words)
      said.append(text.substr(offset, size)) += ' ';
    found.evidence[source].addValue(question, found.sources[source].dossier->placeOf(*match.table),
                                    static_cast<std::size_t>(match.column - match.table->columns.data()),
                                    said, static_cast<float>(match.score));
    if (isWorthShowing(match, question.hasLiteralIn(said), found.values))
      found.values.push_back(std::move(match));
  }
}

void Finder::addPassages(Found& found, std::string_view text, std::span<Source* const> sources,
                         const Call& call) {
  Passages::Found close = knowledge_.passages.search(text, sources, call);
  found.notes.append_range(close.problems);
  for (const Passages::Example& example : close.examples | std::views::take(examplesThatRank)) {
    std::size_t source = placeOf(*example.source, found);
    const Dossier& dossier = *found.sources[source].dossier;
    for (const Table* table : shapeOf(example.sql, dossier.schema()).tables)
      found.evidence[source].favour[dossier.placeOf(*table)] += static_cast<float>(0.3 * example.score);
  }
  found.examples = std::move(close.examples);
  for (const Passages::Excerpt& excerpt : close.excerpts | std::views::take(mostPassages))
    found.passages.push_back(
        json::object{{"knowledge_base", excerpt.base}, {"title", excerpt.title}, {"text", excerpt.text}});
}

void Finder::addSimilarity(Found& found, std::string_view text, const Call& call) {
  std::vector<std::string_view> summaries;
  for (const Searched& source : found.sources)
    summaries.append_range(source.dossier->summaries());
  std::vector<float> cosines = knowledge_.embeddings.similarities(text, summaries, call.stop);
  if (std::string problem = knowledge_.embeddings.problem();
      !problem.empty() && !std::ranges::contains(found.notes, problem))
    found.notes.push_back(std::move(problem));
  if (cosines.empty())
    return;
  // Each model has a scale of its own, so only the lead over the average table counts.
  float mean = std::reduce(cosines.begin(), cosines.end()) / static_cast<float>(cosines.size());
  float lead = std::max(std::ranges::max(cosines) - mean, 0.01F);
  auto cosine = cosines.begin();
  for (Evidence& evidence : found.evidence)
    for (float& favour : evidence.favour)
      favour += std::max(0.0F, *cosine++ - mean) / lead;
}

void Finder::addCorrections(Found& found, std::string_view text, const Call& call) {
  std::size_t best = found.tables.empty() ? 0 : found.tables.front().source;
  const Dossier& dossier = *found.sources[best].dossier;
  std::vector<std::string> tables;
  for (const Ranked& ranked : found.tables | std::views::take(leadingTables))
    if (ranked.source == best && (ranked.needed || tables.size() < 3))
      tables.push_back(dossier.schema().nameOf(dossier.tables()[ranked.table].path));
  Corrections::Found relevant = knowledge_.corrections.relevant(text, tables, dossier.source().name, call);
  if (!relevant.problem.empty())
    found.notes.push_back(std::move(relevant.problem));
  for (const Correction& correction : relevant.corrections)
    found.corrections.push_back(correction.shown());
  found.moreCorrections = relevant.more;
}

std::string Finder::find(std::string_view text, std::span<Source* const> sources, const Call& call) {
  if (trim(text).empty() || countCharacters(text) > longestQuestion)
    throw Error(Failure::Invalid, "`question` must have from 1 to {} characters.", longestQuestion);
  Found found;
  std::vector<Sighting> sightings;
  std::vector<Source*> reached;
  for (Sighting& sighting : lookout_.look(sources, call)) {
    if (sighting.trouble)
      found.notes.push_back(fmt::format("Source '{}' {}: {}", sighting.source->name(),
                                        sighting.schema ? "is shown as it was last seen" : "was not searched",
                                        *sighting.trouble));
    else
      reached.push_back(sighting.source);
    if (sighting.schema)
      sightings.push_back(std::move(sighting));
  }
  if (sightings.empty())
    throw Error(Failure::Unavailable, "{}", abbreviate(join(found.notes, " "), 2000));
  found.notes.append_range(knowledge_.index.refresh(sightings, call));

  Question question(text);
  for (const Sighting& sighting : sightings)
    found.evidence.push_back(
        evidenceOf(found.sources.emplace_back(open(sighting, found.notes, call)), question, text));
  addValues(found, question, text, sightings);
  addPassages(found, text, reached, call);
  if (knowledge_.embeddings.enabled())
    addSimilarity(found, text, call);
  if (std::ranges::all_of(found.evidence, [](const Evidence& each) { return each.mentions.empty(); }))
    found.notes.emplace_back("No name, description or stored value matches a word of the question.");
  found.tables = rank(question, found.evidence, mostTables);
  addCorrections(found, text, call);
  for (std::string& note : found.notes)
    note = settings_.redact(note);
  return writeReply(question, found, settings_.sampleValues, std::min(mostBytes, settings_.maxBytes));
}

} // namespace dbmcp::context
