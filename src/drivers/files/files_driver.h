#pragma once

#include "drivers/driver.h"

namespace dbmcp {

std::unique_ptr<Driver> makeFilesDriver(const DriverContext& context);

} // namespace dbmcp
