#include "tools/workspace.h"

namespace dbmcp {

Workspace::Workspace(Settings settings, Outlook outlook, AlarmClock& clock, const DriverSupply& drivers,
                     Replicated replicated)
    : settings_(std::move(settings)), replicated_(std::move(replicated)), auditFolder_(outlook.auditFolder),
      sources(settings_, clock, drivers, std::move(outlook)) {
  for (Source* source : sources.all()) {
    profiles.try_emplace(source, source->settings().profile);
    dbtProjects.try_emplace(source, source->settings(), settings_.stateDir);
    if (!sources.wasAdded(*source))
      source->warnOfPrivilegesOnConnecting();
  }
}

} // namespace dbmcp
