#include "net/rate_limiter.h"

namespace dbmcp::net {

std::optional<std::chrono::seconds> RateLimiter::delayFor(std::string_view caller, std::size_t requests,
                                                          Clock::time_point now) {
  constexpr Clock::duration minute = std::chrono::minutes(1);
  std::size_t perMinute = perMinute_;
  if (perMinute == 0)
    return std::nullopt;

  std::scoped_lock lock(mutex_);
  if (now >= nextSweep_) {
    std::erase_if(fullAgainAt_, [&](const auto& bucket) { return bucket.second <= now; });
    nextSweep_ = now + minute;
  }
  auto bucket = fullAgainAt_.find(caller);
  if (bucket == fullAgainAt_.end())
    bucket = fullAgainAt_.emplace(caller, now).first;

  Clock::duration cost = minute / static_cast<Clock::rep>(perMinute) * static_cast<Clock::rep>(requests);
  Clock::time_point fullAgain = std::max(bucket->second, now) + cost;
  if (fullAgain > now + minute)
    return std::chrono::ceil<std::chrono::seconds>(fullAgain - (now + minute));
  bucket->second = fullAgain;
  return std::nullopt;
}

} // namespace dbmcp::net
