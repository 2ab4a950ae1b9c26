#!/usr/bin/env bash
# Installs bubblewrap and allows user namespaces. Without them codex can read nothing.
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

# allow SETTING VALUE changes a setting, if this kernel has it.
allow() {
  local current
  current=$(sysctl -n "$1" 2>/dev/null) || return 0
  [[ $current == "$2" ]] || sudo -n sysctl -w "$1=$2" || fail "Cannot set $1 to $2. Let the job use sudo, or set it in an earlier step."
}

# A self-hosted machine outlives the job, so it is for its owner to change.
if [[ ${RUNNER_ENVIRONMENT:-} == github-hosted ]]; then
  if ! command -v bwrap >/dev/null; then
    sudo -n apt-get update -qq || true # one broken source must not matter, and the next line says if it does
    sudo -n apt-get install -y -qq --no-install-recommends bubblewrap ||
      fail "Cannot install bubblewrap. Let the job use sudo, or install it in an earlier step."
  fi
  allow kernel.unprivileged_userns_clone 1
  allow kernel.apparmor_restrict_unprivileged_userns 0
fi

need bwrap "Install bubblewrap on the runner."
said=$(bwrap --unshare-all --ro-bind / / --proc /proc --dev /dev true 2>&1) ||
  fail "bubblewrap does not work here: $said. Allow user namespaces on the runner; on Ubuntu 24.04, set kernel.apparmor_restrict_unprivileged_userns to 0."
