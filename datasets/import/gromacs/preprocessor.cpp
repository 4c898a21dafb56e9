#include "datasets/import/gromacs/preprocessor.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace pairbench::importing {
namespace {

class Preprocessor {
 public:
  Preprocessor(const PreprocessorOptions& options,
               const std::function<void(std::string_view, const FileLocation&)>& onLine)
      : options_(options), onLine_(onLine) {
    for (const std::string& entry : options.defines)
      defineMacro(getTextBefore(entry, "="), getTextAfter(entry, "="));
  }

  void read(const SourceFile& source, std::size_t depth) {
    LineReader lines(source);
    std::vector<Condition> conditions;  // as in grompp, the end of the file closes any that are open
    std::string joined;
    const auto emitLine = [&](std::string_view text) {
      text = trimWhitespace(getTextBefore(text, ";"));
      if (!text.empty()) onLine_(text, lines);
    };
    while (lines.next()) {
      std::string_view text = trimWhitespace(lines.text());
      if (text.starts_with('#')) {
        text.remove_prefix(1);
        const auto name = takeWord(text);
        if (applyCondition(name, trimWhitespace(text), conditions, lines) || !isActive(conditions)) continue;
        applyDirective(name, trimWhitespace(text), source, lines, depth);
      } else if (isActive(conditions)) {
        // As in grompp, a backslash continues a comment too.
        const std::size_t start = joined.size();
        expandMacros(text, 0, 0, start + text.size() + kMaxMacroGrowth, joined, lines);
        if (joined.ends_with('\\')) {
          joined.back() = ' ';
          continue;
        }
        emitLine(joined);
        joined.clear();
      }
    }
    emitLine(joined);
  }

 private:
  struct Condition {
    bool enclosingIsActive;
    bool isTrue;
  };

  struct Macro {
    std::string value;
    std::size_t order;
  };

  static bool isActive(const std::vector<Condition>& conditions) {
    return conditions.empty() || (conditions.back().enclosingIsActive && conditions.back().isTrue);
  }

  void defineMacro(std::string_view name, std::string_view value) {
    macros_.try_emplace(std::string(name), Macro{{}, ++definitionCount_}).first->second.value = value;
    if (!name.empty() && !value.empty()) startsMacro_[static_cast<unsigned char>(name.front())] = true;
  }

  /// grompp substitutes each macro once, in the order of definition, so a value sees only later macros.
  void expandMacros(std::string_view text, std::size_t minOrder, std::size_t depth, std::size_t maxSize,
                    std::string& result, const FileLocation& location) const {
    std::size_t copiedLength = 0;
    for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
      for (end = start; end < text.size() && isIdentifierCharacter(text[end]);) ++end;
      if (end == start || !startsMacro_[static_cast<unsigned char>(text[start])]) continue;
      const auto macro = macros_.find(text.substr(start, end - start));
      if (macro == macros_.end() || macro->second.value.empty() || macro->second.order < minOrder) continue;
      if (depth == kMaxIncludeDepth || result.size() > maxSize) {
        location.fail(fmt::format("macros exceed the limits of {} levels and {} added characters",
                                  kMaxIncludeDepth, kMaxMacroGrowth));
      }
      result += text.substr(copiedLength, start - copiedLength);
      expandMacros(macro->second.value, macro->second.order + 1, depth + 1, maxSize, result, location);
      copiedLength = end;
    }
    result += text.substr(copiedLength);
    if (result.size() > maxSize) {
      location.fail(
          fmt::format("macros add more to this line than the limit of {} characters", kMaxMacroGrowth));
    }
  }

  /// Returns whether the directive is #ifdef, #ifndef, #else or #endif.
  bool applyCondition(std::string_view name, std::string_view argument, std::vector<Condition>& conditions,
                      const FileLocation& location) const {
    if (name == "ifdef" || name == "ifndef") {
      if (argument.empty() && isActive(conditions)) location.fail(fmt::format("#{} needs a name", name));
      conditions.push_back({isActive(conditions), macros_.contains(argument) == (name == "ifdef")});
      return true;
    }
    if (name != "else" && name != "endif") return false;
    if (conditions.empty()) location.fail(fmt::format("#{} has no #ifdef before it", name));
    if (name == "else") {
      conditions.back().isTrue = !conditions.back().isTrue;
    } else {
      conditions.pop_back();
    }
    return true;
  }

  void applyDirective(std::string_view name, std::string_view argument, const SourceFile& source,
                      const FileLocation& location, std::size_t depth) {
    if (name == "include") {
      read(openIncluded(argument, source, location, depth), depth + 1);
    } else if (name == "define" && !argument.empty()) {
      const auto macro = takeWord(argument);
      defineMacro(macro, trimWhitespace(argument));
    } else if (name == "undef" && !argument.empty()) {
      macros_.erase(std::string(argument));
    } else {
      location.fail(fmt::format("GROMACS does not accept the directive {}",
                                quoteExcerpt(trimWhitespace(fmt::format("#{} {}", name, argument)))));
    }
  }

  SourceFile openIncluded(std::string_view argument, const SourceFile& includer, const FileLocation& location,
                          std::size_t depth) {
    // As in grompp, any delimiter starts or ends the name, and the second one is optional.
    constexpr std::string_view kDelimiters = "\"<>";
    const std::size_t start = argument.find_first_of(kDelimiters);
    if (start == std::string_view::npos) location.fail("#include needs a file name in quotes");
    argument.remove_prefix(start + 1);
    const auto name = argument.substr(0, argument.find_first_of(kDelimiters));
    if (depth == kMaxIncludeDepth) {
      location.fail(fmt::format("the include depth exceeds the limit of {}: does {} include itself?",
                                kMaxIncludeDepth, quoteExcerpt(name)));
    }
    if (++includeCount_ > kMaxIncludes)
      location.fail(fmt::format("too many includes: the limit is {}", kMaxIncludes));
    auto included = options_.openInclude(name, includer);
    if (!included) {
      location.fail(
          fmt::format("cannot find the included file {}: specify its directory with -I or in GMXLIB",
                      quoteExcerpt(name)));
    }
    if (!includedPaths_.insert(included->name).second) repeatedBytes_ += included->bytes.size();
    if (repeatedBytes_ > kMaxRepeatedBytes) {
      location.fail(fmt::format("repeated includes exceed the limit of {} bytes", kMaxRepeatedBytes));
    }
    return *included;
  }

  const PreprocessorOptions& options_;
  const std::function<void(std::string_view, const FileLocation&)>& onLine_;
  std::map<std::string, Macro, std::less<>> macros_;
  std::array<bool, 256> startsMacro_{};  // by first character; avoids map lookups for numbers
  std::set<std::string> includedPaths_;
  std::size_t definitionCount_ = 0, includeCount_ = 0, repeatedBytes_ = 0;
};

}  // namespace

void preprocess(const SourceFile& source, const PreprocessorOptions& options,
                const std::function<void(std::string_view, const FileLocation&)>& onLine) {
  Preprocessor(options, onLine).read(source, 0);
}

}  // namespace pairbench::importing
