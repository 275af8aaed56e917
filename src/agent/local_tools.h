// The tools of a Toolbox in this process, as one caller may use them.
#pragma once

#include "agent/tools.h"
#include "tools/toolbox.h"

namespace dbmcp::agent {

class LocalTools final : public Tools {
public:
  /// `toolbox` must outlive it. The tools named in `withheld` are neither listed nor run.
  LocalTools(Toolbox& toolbox, Caller caller, std::span<const std::string_view> withheld = {});

  const std::vector<Tool>& list() const override { return tools_; }
  ToolResult call(std::string_view name, const json::object& arguments, const std::stop_token& stop) override;
  ToolResult callWhole(std::string_view name, const json::object& arguments,
                       const std::stop_token& stop) override;

private:
  ToolResult run(std::string_view name, const json::object& arguments, const Call& call);

  Toolbox& toolbox_;
  Caller caller_;
  std::vector<Tool> tools_;
};

} // namespace dbmcp::agent
