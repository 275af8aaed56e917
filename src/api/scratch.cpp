#include "api/scratch.h"

#include "base/error.h"
#include "base/secrets.h"

namespace dbmcp::api {

ScratchFolder::ScratchFolder(const fs::path& parent) : path_(parent / randomToken().substr(0, 16)) {
  for (const fs::path& folder : {parent.parent_path(), parent, path_})
    createPrivateFolder(folder);
}

ScratchFolder::~ScratchFolder() {
  if (std::error_code ignored; !kept_)
    fs::remove_all(path_, ignored);
}

FileWriter::FileWriter(fs::path path) : path_(std::move(path)), file_(path_, std::ios::binary) { check(); }

void FileWriter::append(std::string_view bytes) {
  file_ << bytes;
  size_ += bytes.size();
  check();
}

void FileWriter::close() {
  file_.close();
  check();
}

void FileWriter::check() const {
  if (!file_)
    throw Error(Failure::Unavailable, "The server cannot write to its state folder: {}.", systemMessage());
}

} // namespace dbmcp::api
