#!/usr/bin/env python3
"""Notify the user now, or stay quiet?

`timing.py check 0.8` exits 0 to notify, and counts that as a notice. It exits 1 to stay quiet.
"""

import argparse
import os
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

# BEGIN THRESHOLDS
QUIET_FROM = 23  # [0, 24] Local hour at which quiet begins
QUIET_UNTIL = 8  # [0, 24] Local hour at which it ends
WEEKEND_QUIET_UNTIL = 10  # [0, 24] The same, on Saturday and Sunday
URGENT = 0.7  # [0.4, 0.95] step +0.05: Urgency that overrides quiet hours
GAP_MINUTES = 30  # [10, 120] step +10: Least time between two notices
# END THRESHOLDS

LAST_NOTICE = Path(__file__).resolve().parent.parent / "local" / "last-notice.txt"


def decide(urgency: float, now: datetime, last: datetime | None) -> tuple[bool, str]:
    if last and timedelta(0) <= now - last < (gap := timedelta(minutes=GAP_MINUTES)):
        return False, f"the last notice was at {last:%H:%M}, so the next can go at {last + gap:%H:%M}"
    until = WEEKEND_QUIET_UNTIL if now.weekday() >= 5 else QUIET_UNTIL
    if (now.hour + now.minute / 60 - QUIET_FROM) % 24 >= (until - QUIET_FROM) % 24:
        return True, "it is outside quiet hours"
    if urgency >= URGENT:
        return True, f"an urgency of {urgency:g} overrides quiet hours"
    return False, f"it is {now:%H:%M}, in quiet hours, and an urgency of {urgency:g} is under {URGENT:g}"


def local_time(text: str) -> datetime:
    when = datetime.fromisoformat(text.strip())
    return when.replace(tzinfo=when.tzinfo or UTC).astimezone()


def last_notice() -> datetime | None:
    try:
        return local_time(LAST_NOTICE.read_text(encoding="utf-8"))
    except (FileNotFoundError, ValueError):
        return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["check"])
    parser.add_argument("urgency", type=float, help="from 0 to 1")
    parser.add_argument("--peek", action="store_true", help="do not count this as a notice")
    given = parser.parse_args()
    if not 0 <= given.urgency <= 1:
        parser.error("urgency is a number from 0 to 1")
    try:
        now = local_time(os.environ.get("BRAIN_NOW") or datetime.now(UTC).isoformat())
        notify, why = decide(given.urgency, now, last_notice())
        if notify and not given.peek:
            LAST_NOTICE.parent.mkdir(exist_ok=True)
            LAST_NOTICE.write_text(now.isoformat(), encoding="utf-8")
    except (OSError, ValueError) as error:
        parser.exit(3, f"Error: {error}\n")  # A crash would exit 1, and pass for "stay quiet".
    print(f"{'Notify' if notify else 'Stay quiet'}: {why}.")
    return 0 if notify else 1


if __name__ == "__main__":
    sys.exit(main())
