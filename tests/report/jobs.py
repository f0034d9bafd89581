"""Small jobs of two ranks, in the notation that Scenario plays through the recorder."""

import sys

from harness import SOURCE

sys.path.append(str(SOURCE / "tests" / "record"))
from scenario import Scenario  # noqa: E402

__all__ = ["DEADLOCK_OF_RANKS", "RACE_OF_RANKS", "Scenario"]

RACE_OF_RANKS = """
rank 0 of 2; share window 0 64; task put on s; W put addr 0 64
rank 1 of 2; share window 128 192; task get on s; R get addr 128 160
"""
DEADLOCK_OF_RANKS = """
rank 0 of 2; task reduce on s; meet reduce first 2; task gather on s; meet gather second 2
rank 1 of 2; task gather on s; meet gather second 2; task reduce on s; meet reduce first 2
"""
