#!/usr/bin/env bash
# Removes what actions/checkout leaves behind unless persist-credentials is false. Agents can read all of it.
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"
cd "$RUNNER_TEMP"

# each CONFIG PATTERN FUNCTION calls FUNCTION CONFIG KEY VALUE for the settings whose keys match.
each() {
  local settings setting
  mapfile -d '' settings < <(git config --file "$1" --null --get-regexp "$2")
  for setting in "${settings[@]}"; do
    "$3" "$1" "${setting%%$'\n'*}" "${setting#*$'\n'}"
  done
}

remove() {
  local code=0 not_there=5 # a key that has the same value twice is gone after the first time
  git config --file "$1" --fixed-value --unset-all "$2" "$3" || code=$?
  ((code == 0 || code == not_there)) || fail "Cannot remove a credential from $1. Set persist-credentials to false."
}

# Up to version 5, the token is a header in the config itself.
remove_header() {
  if [[ ${3,,} == authorization:* ]]; then
    remove "$@"
  fi
}

# From version 6, the config includes a file that has the header.
remove_include() {
  if [[ $3 == */git-credentials-*.config ]]; then
    remove "$@"
  fi
}

remove_ssh_key() {
  local key_file='-i "[$]RUNNER_TEMP/([0-9a-f-]+)"'
  if [[ $3 =~ $key_file ]]; then
    rm -f "$RUNNER_TEMP/${BASH_REMATCH[1]}"
    remove "$@"
  fi
}

remove_login_from_url() {
  local login='^(https?://)[^/]*@(.*)$'
  if [[ $3 =~ $login ]]; then
    git config --file "$1" --fixed-value --replace-all "$2" "${BASH_REMATCH[1]}${BASH_REMATCH[2]}" "$3"
  fi
}

# The workspace may hold several checkouts, and each submodule has a config of its own.
while IFS= read -r -d '' config; do
  each "$config" '^http\.(.*\.)?extraheader$' remove_header
  each "$config" '^include(if\..*)?\.path$' remove_include
  each "$config" '^core\.sshcommand$' remove_ssh_key
  each "$config" '^(remote|submodule)\..*\.(push)?url$' remove_login_from_url
done < <(find "$GITHUB_WORKSPACE" -type f \( -path '*/.git/config' -o -path '*/.git/modules/*/config' \) \
  ! -path '*/refs/*' -print0)
rm -f "$RUNNER_TEMP"/git-credentials-*.config
