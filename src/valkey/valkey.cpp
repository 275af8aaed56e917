#include "valkey/valkey.h"

#include "base/error.h"
#include "base/log.h"
#include "valkey/link.h"

namespace dbmcp {
namespace {

using namespace std::chrono_literals;

constexpr auto checkInterval = 100ms;
constexpr auto requestPatience = 100ms;
constexpr auto fullPatience = 1000ms;
/// The server is slow when no check in `slowFor` was answered as quickly as this.
constexpr auto quick = 20ms;
constexpr auto slowFor = 500ms;
constexpr auto betweenWarnings = 30s;
constexpr std::size_t mostIdleLinks = 64;

} // namespace

Valkey::Valkey(const std::string& url, std::string_view meanwhile, Chore chore)
    : server_(std::make_unique<const valkey::Server>(url)), meanwhile_(meanwhile), chore_(std::move(chore)),
      watcher_([this](const std::stop_token& stop) { watch(stop); }) {}

Valkey::~Valkey() = default;

std::optional<Valkey::Reply> Valkey::ask(const Words& command) {
  try {
    return well_ ? std::optional(send(command, requestPatience)) : std::nullopt;
  } catch (const Error& error) {
    well_ = false;
    complain(error.what());
    return std::nullopt;
  }
}

Valkey::Reply Valkey::insist(const Words& command) { return send(command, fullPatience); }

std::string Valkey::ownAddress() {
  std::scoped_lock lock(mutex_);
  return ownAddress_;
}

Valkey::Reply Valkey::send(const Words& command, std::chrono::milliseconds patience) {
  std::unique_ptr<valkey::Link> link;
  if (std::scoped_lock lock(mutex_); !idle_.empty()) {
    link = std::move(idle_.back());
    idle_.pop_back();
  }
  try {
    if (!link) {
      link = std::make_unique<valkey::Link>(*server_, patience);
      std::scoped_lock lock(mutex_);
      ownAddress_ = link->ownAddress();
    }
    Reply reply = link->send(command, patience);
    if (std::scoped_lock lock(mutex_); idle_.size() < mostIdleLinks)
      idle_.push_back(std::move(link));
    return reply;
  } catch (const Error&) {
    std::scoped_lock lock(mutex_);
    idle_.clear(); // If the server has restarted, they are all dead.
    throw;
  }
}

void Valkey::watch(const std::stop_token& stop) {
  Clock::time_point lastQuick = Clock::now();
  for (bool going = true; going; going = sleepFor(checkInterval, stop)) {
    try {
      Clock::time_point start = Clock::now();
      insist({"PING"});
      if (Clock::now() - start < quick)
        lastQuick = start;
      well_ = Clock::now() - lastQuick < slowFor;
      if (!well_)
        complain("It answers slowly");
      if (chore_)
        chore_(*this);
      touch_ = Touch::Kept;
    } catch (const std::exception& error) {
      well_ = false;
      touch_ = Touch::Lost;
      complain(error.what());
    }
    touch_.notify_all();
  }
}

void Valkey::complain(std::string_view problem) {
  Clock::time_point now = Clock::now();
  if (Clock::time_point due = nextWarning_;
      now >= due && nextWarning_.compare_exchange_strong(due, now + betweenWarnings))
    warn(fmt::format("Valkey at {} cannot be used ({}). Until it can, {}.", server_->address.hosts, problem,
                     meanwhile_));
}

} // namespace dbmcp
