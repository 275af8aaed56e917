// All that is known of one source's tables, gathered for searching. Never changed once made.
#pragma once

#include "catalog/findings.h"
#include "context/lexicon.h"
#include "knowledge/dbt/project.h"
#include "knowledge/meanings.h"

namespace dbmcp::context {

/// What a dossier is made from. Each part is replaced when it changes, so that comparing is cheap.
struct Records {
  std::shared_ptr<const SchemaView> schema;
  std::shared_ptr<const Findings> findings;
  std::shared_ptr<const Profile> profile;      ///< May be null.
  std::shared_ptr<const dbt::Project> project; ///< May be null.

  bool operator==(const Records&) const = default;
};

/// A way to join two tables.
struct Relation {
  Link link;
  std::vector<std::pair<const Column*, const Column*>> keys;
  std::string origin; ///< Where it is known from.
};

/// An entry of the vocabulary or the conventions, or a metric.
struct Gloss {
  std::string_view section;
  std::string group; ///< May be empty.
  std::string term;
  json::value meaning;
};

inline bool isNamed(const Gloss& gloss, const Question& question) {
  return question.shareOf(gloss.term) > 0.6F;
}

class Dossier {
public:
  Dossier(const SourceSettings& source, Records records);

  const SourceSettings& source() const { return source_; }
  const Records& records() const { return records_; }
  const SchemaView& schema() const { return *records_.schema; }
  const Meanings& meanings() const { return meanings_; }
  /// Its profile's.
  const std::string& description() const { return profile_->description; }
  const Lexicon& lexicon() const { return lexicon_; }
  std::span<const Relation> relations() const { return relations_; }
  std::span<const Gloss> glosses() const { return glosses_; }

  std::span<const Table> tables() const { return schema().catalog().tables(); }
  std::size_t placeOf(const Table& table) const { return static_cast<std::size_t>(&table - tables().data()); }

  /// Whether no two rows have the same values in `columns`: by a key, a dbt test, or all of the rows.
  bool isUnique(const Table& table, std::span<const Column* const> columns) const;

  /// Each table in a sentence, for embeddings. Made when first asked for.
  std::span<const std::string> summaries() const;

private:
  std::vector<Relation> findRelations() const;
  Lexicon makeLexicon() const;

  const SourceSettings& source_;
  Records records_;
  Meanings meanings_;
  std::shared_ptr<const Profile> profile_ = meanings_.profile();
  std::vector<Relation> relations_;
  std::vector<Gloss> glosses_;
  Lexicon lexicon_;

  mutable std::once_flag summarized_;
  mutable std::vector<std::string> summaries_;
};

} // namespace dbmcp::context
