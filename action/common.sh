# shellcheck shell=bash
# What the action's scripts share.
set -euo pipefail

work=$RUNNER_TEMP/synod-action
# shellcheck disable=SC2034 # the scripts use it
synod=$work/bin/synod
export SYNOD_HOME=$work/home

# fail MESSAGE ends the step with an error. The message may quote an input, so it is kept to one workflow command.
fail() {
  local message=${1//%/%25}
  message=${message//$'\r'/%0D}
  echo "::error title=synod::${message//$'\n'/%0A}"
  exit 1
}

# output NAME VALUE sets an output of the step.
output() { echo "$1=$2" >>"$GITHUB_OUTPUT"; }

# need PROGRAM REMEDY
need() { command -v "$1" >/dev/null || fail "$1 is not on the PATH. $2"; }
