#include "auth/grants.h"

#include "auth/issuer.h"
#include "base/error.h"

namespace dbmcp::auth {
namespace {

Tokens redeem(const std::string& endpoint, const Applicant& applicant, Form grant,
              const std::stop_token& stop) {
  grant.insert(grant.end(), {{"client_id", applicant.client}, {"resource", applicant.resource}});
  json::object answer;
  try {
    answer = postForm(endpoint, grant, stop);
  } catch (const Error& error) {
    throw Error(error.failure() == Failure::Refused ? Failure::Invalid : error.failure(), "{}", error.what());
  }
  Tokens tokens{std::string(stringAt(answer, "access_token").value_or("")),
                std::string(stringAt(answer, "refresh_token").value_or(""))};
  if (tokens.access.empty())
    throw Error(Failure::Unavailable, "{} answered without an access token.", endpoint);
  return tokens;
}

} // namespace

Tokens redeemCode(const std::string& endpoint, const Applicant& applicant, std::string_view code,
                  std::string_view verifier, std::string_view redirectUri, const std::stop_token& stop) {
  return redeem(endpoint, applicant,
                {{"grant_type", "authorization_code"},
                 {"code", code},
                 {"code_verifier", verifier},
                 {"redirect_uri", redirectUri}},
                stop);
}

Tokens redeemRefreshToken(const std::string& endpoint, const Applicant& applicant, const std::string& token,
                          const std::stop_token& stop) {
  Tokens tokens =
      redeem(endpoint, applicant, {{"grant_type", "refresh_token"}, {"refresh_token", token}}, stop);
  if (tokens.refresh.empty()) // An issuer that does not rotate them leaves the old one good.
    tokens.refresh = token;
  return tokens;
}

} // namespace dbmcp::auth
