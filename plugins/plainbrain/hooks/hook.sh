#!/bin/sh
# Hands a hook's payload to brain-hook. Without that program it says so once, and it never blocks a call.

# Every host sets Claude Code's variable, and the others repeat it in one of their own.
case ${CLAUDE_PLUGIN_ROOT:-none} in
"$COPILOT_PLUGIN_ROOT") host=copilot ;;
"$CURSOR_PLUGIN_ROOT") host=cursor ;;
"$PLUGIN_ROOT") host=codex ;;
*) host=claude-code ;;
esac

PATH=$PATH:$HOME/.local/bin # Where pipx and uv put it.
if command -v brain-hook >/dev/null; then
    brain-hook "$host" --plugin
    exit 0
fi

cat >/dev/null
said=${CLAUDE_PLUGIN_DATA:-$HOME/.cache/plainbrain}/said-it-is-missing
if [ "$1" = SessionStart ] && [ ! -e "$said" ] && mkdir -p "${said%/*}" && touch "$said"; then
    how="The plainbrain plugin needs the brain program. In a clone of its repository, run: pipx install . && brain setup"
    # Only Claude Code always shows a hook's message. Elsewhere the agent is asked to pass it on.
    context="\"additionalContext\": \"Tell the user: $how\""
    case $host in
    claude-code) echo "{\"systemMessage\": \"$how\"}" ;;
    codex) echo "{\"hookSpecificOutput\": {\"hookEventName\": \"$1\", $context}}" ;;
    *) echo "{$context}" ;;
    esac
fi
exit 0
