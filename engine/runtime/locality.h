#pragma once

#include <array>

namespace pairbench {

/// Local is a domain's home atoms and the list that pairs them. NonLocal is its halo, and the list that pairs
/// the halo with the home atoms.
enum class Locality { Local, NonLocal };
inline constexpr std::array kLocalities{Locality::Local, Locality::NonLocal};

/// Kernels identify a locality by this index.
constexpr int toIndex(Locality locality) { return static_cast<int>(locality); }

template <class T>
struct PerLocality {
  T local, nonLocal;

  T& operator[](Locality locality) { return locality == Locality::Local ? local : nonLocal; }
  const T& operator[](Locality locality) const { return locality == Locality::Local ? local : nonLocal; }
};

}  // namespace pairbench
