#pragma once

#include <map>
#include <optional>
#include <string>

#include "datasets/import/common/summary.h"
#include "datasets/import/openmm/xml_file.h"

namespace pairbench::importing {

/// The values of a System's global parameters: those in the State, or else the defaults.
class GlobalParameters {
 public:
  /// `state` may be null. It is parsed only if a parameter is needed.
  GlobalParameters(const XmlFile& system, const SourceFile* state, Summary& summary)
      : system_(system), state_(state), summary_(summary) {}

  /// Returns nothing unless `force` declares the parameter `name`. Reports each value in the summary once.
  std::optional<double> find(XmlNode force, const std::string& name);

 private:
  const XmlFile& system_;
  const SourceFile* state_;
  Summary& summary_;
  std::optional<XmlFile> parsedState_;
  std::map<std::string, double> values_;
};

}  // namespace pairbench::importing
