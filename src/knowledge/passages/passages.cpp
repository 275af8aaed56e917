#include "knowledge/passages/passages.h"

#include "base/text.h"
#include "knowledge/memory/concealment.h"
#include "knowledge/passages/examples.h"
#include "knowledge/passages/word_index.h"

#include <algorithm>
#include <ranges>

namespace dbmcp {
namespace {

constexpr std::ptrdiff_t mostFound = 8;
constexpr std::size_t mostProblems = 5;
/// Below this, small models find any two sentences as alike.
constexpr double unrelatedCosine = 0.25;

/// Passages that are replaced together: one source's examples, or one file. Never changed once made.
struct Shelf {
  const Source* source = nullptr;
  std::string base;
  std::vector<Passage> passages;
  std::vector<std::string> toEmbed; ///< For each passage, if there is an endpoint.
  std::int64_t first = 0;           ///< Its number in the word index.
};
using Shelves = std::vector<std::shared_ptr<const Shelf>>;

struct Hit {
  double score;
  std::size_t place; ///< Among the hits, which decides a tie.
  const Shelf* shelf;
  const Passage* passage;
};

/// Words and meaning each count against their best match, and meaning somewhat more.
std::vector<Hit> best(const Shelves& shelves, const std::unordered_map<std::int64_t, double>& byWords,
                      std::span<const float> cosines) {
  double closest = cosines.empty() ? 0 : std::ranges::max(cosines);
  std::vector<Hit> hits;
  std::size_t position = 0;
  for (const auto& shelf : shelves)
    for (std::int64_t number = shelf->first; const Passage& passage : shelf->passages) {
      auto matched = byWords.find(number++);
      double score = matched == byWords.end() ? 0 : matched->second;
      if (closest > unrelatedCosine)
        score = 0.4 * score +
                0.6 * std::max(0.0, cosines[position++] - unrelatedCosine) / (closest - unrelatedCosine);
      if (score > 0)
        hits.push_back({score, hits.size(), shelf.get(), &passage});
    }
  auto last = hits.begin() + std::min(std::ssize(hits), mostFound);
  std::ranges::partial_sort(hits, last, {}, [](const Hit& hit) { return std::pair(-hit.score, hit.place); });
  hits.erase(last, hits.end());
  double least = hits.empty() ? 0 : 0.4 * hits.front().score;
  std::erase_if(hits, [&](const Hit& hit) { return hit.score < least; });
  return hits;
}

} // namespace

class Passages::State {
public:
  State(const Sources& sources, std::map<const Source*, ProfileFile>& profiles, Embeddings& embeddings)
      : sources_(sources), profiles_(profiles), embeddings_(embeddings), savedFile_(sources.settings()) {}

  Found search(std::string_view question, std::span<Source* const> chosen, const Call& call) {
    std::vector<Sighting> sightings = survey(chosen, call, std::chrono::minutes(1));
    std::optional<Concealment> concealment;
    if (!sources_.settings().knowledgeBases.empty())
      concealment.emplace(sources_, call);

    Found found;
    std::unique_lock lock(mutex_);
    Shelves examples = currentExamples(sightings, found.problems);
    Shelves documents = concealment ? currentDocuments(*concealment, found.problems) : Shelves();
    auto examplesByWords = exampleIndex_.scores(question);
    auto documentsByWords = documentIndex_.scores(question);
    lock.unlock();

    std::vector<std::string_view> texts;
    for (const auto& shelf : examples)
      texts.append_range(shelf->toEmbed);
    std::size_t exampleCount = texts.size();
    for (const auto& shelf : documents)
      texts.append_range(shelf->toEmbed);
    const std::vector<float> cosines = embeddings_.similarities(question, texts, call.stop);
    exampleCount = std::min(exampleCount, cosines.size());

    for (const Hit& hit : best(examples, examplesByWords, std::span(cosines).first(exampleCount)))
      found.examples.push_back({hit.shelf->source, hit.passage->title, hit.passage->text, hit.score});
    for (const Hit& hit : best(documents, documentsByWords, std::span(cosines).subspan(exampleCount)))
      found.excerpts.push_back({hit.shelf->base, hit.passage->title, hit.passage->text, hit.score});
    found.problems.resize(std::min(found.problems.size(), mostProblems));
    return found;
  }

private:
  struct SourceExamples {
    std::shared_ptr<const SchemaView> schema;
    std::shared_ptr<const Profile> profile;
    std::optional<FileStamp> savedStamp;
    std::shared_ptr<const Shelf> shelf;
  };

  struct Document {
    FileStamp stamp{};
    std::shared_ptr<const Shelf> shelf;
    std::string problem;
  };

  /// An example's meaning is its question's.
  void shelve(Shelf shelf, WordIndex& index, std::shared_ptr<const Shelf>& place) const {
    if (place)
      index.remove(place->first, place->passages.size());
    shelf.first = index.add(shelf.passages);
    if (embeddings_.enabled())
      for (const auto& [title, text] : shelf.passages)
        shelf.toEmbed.push_back(shelf.source ? title : fmt::format("{}\n{}", title, text));
    place = std::make_shared<const Shelf>(std::move(shelf));
  }

  void followSaved() {
    if (std::optional<FileStamp> stamp = savedFile_.stamp(); std::exchange(savedStamp_, stamp) == stamp)
      return;
    saved_.clear();
    savedProblem_.clear();
    try {
      saved_ = savedFile_.read(JsonFile::Recency::Stamped);
    } catch (const Error& error) {
      savedProblem_ = fmt::format("The saved examples are not in use. {}", error.what());
    }
  }

  Shelf examplesOf(const Source& source, const SchemaView& schema, const Profile* profile) const {
    Shelf shelf{&source};
    for (SavedExample& example : examplesFor(sources_, source, schema, saved_, profile))
      shelf.passages.emplace_back(std::move(example.question), std::move(example.sql));
    return shelf;
  }

  Shelves currentExamples(const std::vector<Sighting>& sightings, std::vector<std::string>& problems) {
    followSaved();
    if (!savedProblem_.empty())
      problems.push_back(savedProblem_);
    Shelves shelves;
    for (const auto& [source, schema, trouble] : sightings) {
      if (!schema)
        continue;
      std::shared_ptr<const Profile> profile = profiles_.at(source).current().profile;
      SourceExamples& known = examples_[source];
      if (known.schema != schema || known.profile != profile || known.savedStamp != savedStamp_) {
        shelve(examplesOf(*source, *schema, profile.get()), exampleIndex_, known.shelf);
        known = {schema, profile, savedStamp_, known.shelf};
      }
      shelves.push_back(known.shelf);
    }
    return shelves;
  }

  void readDocument(std::string_view base, const fs::path& folder, const std::string& name,
                    const Concealment& concealment, Document& document) {
    Shelf shelf{.base = std::string(base)};
    document.problem.clear();
    try {
      shelf.passages = readPassages(folder, name);
    } catch (const Error& error) {
      document.problem = concealment.mentionsHidden(name) ? "" : error.what();
    }
    std::erase_if(shelf.passages, [&](const Passage& passage) {
      return concealment.mentionsHidden(passage.title) || concealment.mentionsHidden(passage.text);
    });
    shelve(std::move(shelf), documentIndex_, document.shelf);
  }

  void followFolders(const Concealment& concealment) {
    bool sameRules = concealment_ == concealment;
    Clock::time_point start = Clock::now();
    if (sameRules && start < nextListing_)
      return;
    concealment_ = concealment;
    folderProblems_.clear();
    auto before = std::exchange(documents_, {});
    Clock::duration listingTime{};
    for (std::string_view setting : sources_.settings().knowledgeBases) {
      std::string_view base = setting.substr(0, setting.find('='));
      fs::path folder = setting.substr(base.size() + 1);
      start = Clock::now();
      Listing listing = listDocuments(folder);
      listingTime += Clock::now() - start;
      if (!listing.problem.empty())
        folderProblems_.push_back(fmt::format("Knowledge base '{}': {}.", base, listing.problem));
      for (const auto& [name, stamp] : listing.files) {
        std::string key = fmt::format("{}/{}", setting, name);
        auto old = before.extract(key);
        Document& document = documents_[key] = old ? std::move(old.mapped()) : Document();
        if (std::exchange(document.stamp, stamp) != stamp || !document.shelf || !sameRules)
          readDocument(base, folder, name, concealment, document);
      }
    }
    for (const Document& gone : before | std::views::values)
      documentIndex_.remove(gone.shelf->first, gone.shelf->passages.size());
    // So that looking for changes takes a small share of the time, however large the folders are.
    nextListing_ = Clock::now() + 20 * listingTime;
  }

  Shelves currentDocuments(const Concealment& concealment, std::vector<std::string>& problems) {
    if (concealment.inDoubt()) {
      problems.emplace_back("The knowledge bases are not in use until every source with access rules is up.");
      return {};
    }
    followFolders(concealment);
    problems.append_range(folderProblems_);
    Shelves shelves;
    for (const Document& document : documents_ | std::views::values) {
      shelves.push_back(document.shelf);
      if (!document.problem.empty())
        problems.push_back(document.problem);
    }
    return shelves;
  }

  const Sources& sources_;
  std::map<const Source*, ProfileFile>& profiles_;
  Embeddings& embeddings_;
  ExamplesFile savedFile_;

  std::mutex mutex_; ///< For all below.
  std::optional<FileStamp> savedStamp_;
  std::vector<SavedExample> saved_;
  std::string savedProblem_;
  std::map<const Source*, SourceExamples> examples_;
  WordIndex exampleIndex_;

  std::optional<Concealment> concealment_;
  Clock::time_point nextListing_;
  std::vector<std::string> folderProblems_;
  std::map<std::string, Document> documents_;
  WordIndex documentIndex_;
};

Passages::Passages(const Sources& sources, std::map<const Source*, ProfileFile>& profiles,
                   Embeddings& embeddings)
    : state_(std::make_unique<State>(sources, profiles, embeddings)) {}

Passages::~Passages() = default;

Passages::Found Passages::search(std::string_view question, std::span<Source* const> chosen,
                                 const Call& call) {
  return state_->search(question, chosen, call);
}

} // namespace dbmcp
