#!/bin/sh
# Creates a brain: the same as `brain init`, without installing anything first.
exec "$(dirname -- "$0")/brain" init "$@"
