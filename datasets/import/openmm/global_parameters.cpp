#include "datasets/import/openmm/global_parameters.h"

#include <fmt/format.h>

namespace pairbench::importing {

std::optional<double> GlobalParameters::find(XmlNode force, const std::string& name) {
  const XmlNode declaration = force.child("GlobalParameters").find_child_by_attribute("name", name.c_str());
  if (!declaration) return {};
  if (const auto entry = values_.find(name); entry != values_.end()) return entry->second;

  if (state_ != nullptr && !parsedState_) parsedState_.emplace(*state_);
  const XmlNode stateValues = parsedState_ ? parsedState_->root().child("Parameters") : XmlNode();
  const bool isInState = !stateValues.attribute(name.c_str()).empty();
  const double value = isInState ? parsedState_->readReal(stateValues, name.c_str())
                                 : system_.readReal(declaration, "default");
  if (isInState) {
    summary_.read.push_back(
        fmt::format("the global parameter {} = {} from the State", quoteExcerpt(name), value));
  } else {
    summary_.assumed.push_back(fmt::format(
        "the default {} for the global parameter {}, as no State has its value", value, quoteExcerpt(name)));
  }
  return values_[name] = value;
}

}  // namespace pairbench::importing
