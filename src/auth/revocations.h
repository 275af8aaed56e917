// The sign-in tokens that were logged out and have not yet expired. Any thread may use it.
//
// Each is an empty file in the state folder, so it outlives the process and other processes see it. With
// Valkey, every replica still keeps the whole list, and Valkey only carries it between them: a request never
// waits for Valkey, and an outage or an empty restart forgets nothing. A replica that Valkey cannot tell is
// told directly.
#pragma once

#include "auth/replicas.h"
#include "auth/sign_in_token.h"
#include "config/settings.h"
#include "valkey/valkey.h"

#include <set>

namespace dbmcp::auth {

class Revocations {
public:
  /// How long a token that passed `check` may be trusted without another. `add` waits that out.
  static constexpr std::chrono::milliseconds lease{50};

  /// `ownUrl` is where the server listens.
  Revocations(const Settings& settings, std::string ownUrl);
  Revocations(const Revocations&) = delete;
  Revocations& operator=(const Revocations&) = delete;
  ~Revocations();

  /// Throws Failure::Invalid if the token was logged out, and Failure::Unavailable if that cannot be known
  /// now.
  void check(const SignInToken& token) const;

  /// Returns once every running replica refuses the token. Throws Failure::Unavailable if some may not yet.
  void add(const SignInToken& token);
  /// Takes in what another replica's `add` sent. Returns false unless `replica` is this one.
  bool hear(std::string_view replica, const std::string& name);

private:
  /// Deletes the files of tokens that have expired.
  std::set<std::string> list() const;
  void record(const std::string& name);
  void keep(const std::string& name) const;
  void keepUp(Valkey& valkey);
  void merge(Valkey& valkey);

  fs::path folder_;
  Replicas replicas_;
  /// No token that was issued later can have been logged out without our hearing of it.
  std::atomic<Moment> completeSince_;
  std::atomic<Moment> lastHeard_;
  std::atomic<bool> hasNews_ = true;
  std::string mergedVersion_;
  std::optional<Valkey> valkey_;
};

} // namespace dbmcp::auth
