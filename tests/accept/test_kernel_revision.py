"""Checks that the kernels that accept times do not change without a new kernel revision.

Run as a script, it prints the current fingerprint.
"""

import hashlib
import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
REVISION_HEADER = "harness/accept/kernel_revision.h"
# The force kernel's speed also depends on its lists, and on how the host builds and launches it.
SOURCE_PATTERNS = [
    "engine/nonbonded/**/*",
    "engine/pairlist/**/*",
    "engine/runtime/kernels/*",
    "engine/list_schedule.*",
    "harness/accept/kernels.h",
]
TOKEN = re.compile(r'//[^\n]*|/\*.*?\*/|("(?:\\.|[^"\\\n])*"|\w+|[^\s\\])', re.DOTALL)


def hash_sources(texts):
    """Ignores comments and white space."""
    tokens = (token for text in texts for token in TOKEN.findall(text) if token)
    return hashlib.sha256(" ".join(tokens).encode()).hexdigest()[:16]


def list_sources(pattern):
    return sorted(file for file in ROOT.glob(pattern) if file.suffix in (".h", ".cpp"))


def compute_fingerprint():
    return hash_sources(file.read_text() for pattern in SOURCE_PATTERNS for file in list_sources(pattern))


class KernelRevisionTest(unittest.TestCase):
    def test_sources_match_the_latest_revision(self):
        latest = re.findall(r'^\s*"(.*?)",', (ROOT / REVISION_HEADER).read_text(), re.MULTILINE)[-1]
        current = compute_fingerprint()
        self.assertEqual(latest, current, f'the kernels changed: append "{current}" in {REVISION_HEADER}')

    def test_every_pattern_matches_a_source(self):
        self.assertEqual([pattern for pattern in SOURCE_PATTERNS if not list_sources(pattern)], [])

    def test_only_code_changes_the_fingerprint(self):
        original = hash_sources(['f(a, 1, "//x");'])
        self.assertEqual(hash_sources(['f( a, /* b */ 1, // c\r\n "//x");']), original)
        self.assertNotEqual(hash_sources(['f(a, 2, "//x");']), original)
        self.assertNotEqual(hash_sources(['f(a, 1, "//y");']), original)


if __name__ == "__main__":
    print(compute_fingerprint())
