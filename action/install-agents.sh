#!/usr/bin/env bash
# Installs the chosen agent CLIs at the versions that synod is tested with.
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

read -r -a names <<<"${INPUT_AGENTS//[,$'\n']/ }"
rm -rf "$work/agents" # an earlier use in this job may have chosen others
if [[ ${names[*]} == none ]]; then
  exit 0
fi

choices="Choose from claude, codex, gemini and opencode, or write none."
((${#names[@]} > 0)) || fail "agents is empty. $choices"
declare -A pinned
while read -r name package; do
  pinned[$name]=$package
done <"$GITHUB_ACTION_PATH/action/agents.txt"
packages=()
for name in "${names[@]}"; do
  [[ -n ${pinned[$name]:-} ]] || fail "There is no agent '$name'. $choices"
  packages+=("${pinned[$name]}")
done

need npm "Add actions/setup-node before this step."
# In the checkout, the pull request's .npmrc would choose the registry.
mkdir -p "$work/agents"
cd "$work/agents"
npm install --prefix "$work/agents" --no-audit --no-fund "${packages[@]}"
