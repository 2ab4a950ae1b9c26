#!/usr/bin/env bash
# Agents and the daemon outlive the command that started them, so a cancelled job would go on spending.
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

[[ -x $synod && -d $SYNOD_HOME ]] || exit 0
cd "$work"
for marker in "$SYNOD_HOME"/open/*; do
  if [[ -e $marker ]]; then
    "$synod" cancel "${marker##*/}" >/dev/null 2>&1 || true # it may have ended just now
  fi
done
"$synod" server stop
