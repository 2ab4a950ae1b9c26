#!/usr/bin/env bash
# Runs the review, writes the outputs and the job's summary, and ends with synod's exit code.
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

# GitHub drops a summary of more than 1 MiB.
max_summary=1000000

choose_arguments() {
  local line
  arguments=(--ci --json)
  [[ $INPUT_POST == true || $INPUT_POST == false ]] || fail "post is '$INPUT_POST'. Write true or false."
  if [[ -n $INPUT_PULL_REQUEST ]]; then
    [[ $INPUT_PULL_REQUEST =~ ^[1-9][0-9]*$ ]] || fail "pull-request is '$INPUT_PULL_REQUEST'. Give its number."
    need gh "Install the GitHub CLI on the runner."
    arguments+=("--pr=$INPUT_PULL_REQUEST" "--post=$INPUT_POST")
  elif [[ -z $INPUT_BASE ]]; then
    fail "This event has no pull request. Set pull-request or base."
  fi
  [[ -z $INPUT_BASE ]] || arguments+=("--base=$INPUT_BASE")
  [[ -z $INPUT_WORKERS ]] || arguments+=("--workers=$INPUT_WORKERS")
  [[ -z $INPUT_FAIL_ON ]] || arguments+=("--fail-on=$INPUT_FAIL_ON")
  while IFS= read -r line; do
    line=${line%$'\r'}
    [[ -z $line ]] || arguments+=("$line")
  done <<<"$INPUT_ARGS"
}

refuse_a_fork_with_secrets() {
  local head
  [[ $GITHUB_EVENT_NAME == pull_request_target ]] || return 0
  head=$(jq -r .pull_request.head.repo.full_name "$GITHUB_EVENT_PATH")
  [[ $head == "$GITHUB_REPOSITORY" ]] ||
    fail "pull_request_target would put your keys beside the code of a fork. Review it on your own machine, with --pr."
}

# From here on, only gh and git get the token, through the programs in bin.
withhold_token() {
  local token=$INPUT_TOKEN name
  for name in $(compgen -e); do
    if [[ -n $token && ${!name:-} == *"$token"* ]]; then
      unset "$name"
    fi
  done
  unset GH_TOKEN GITHUB_TOKEN GH_ENTERPRISE_TOKEN GITHUB_ENTERPRISE_TOKEN
  unset ACTIONS_RUNTIME_TOKEN ACTIONS_ID_TOKEN_REQUEST_TOKEN ACTIONS_ID_TOKEN_REQUEST_URL
  SYNOD_ACTION_GH=$(command -v gh || true)
  export SYNOD_ACTION_GH SYNOD_ACTION_PID=$$ GH_HOST=${GITHUB_SERVER_URL#*://} GIT_TERMINAL_PROMPT=0
  export PATH=$GITHUB_ACTION_PATH/action/bin:$PATH
  configure_git "credential.$GITHUB_SERVER_URL.helper" "" # the runner's own helpers might store it
  configure_git "credential.$GITHUB_SERVER_URL.helper" synod-action
  configure_git "url.$GITHUB_SERVER_URL/.insteadOf" "git@$GH_HOST:" # the checkout's SSH key is gone
}

# configure_git KEY VALUE adds a setting through the environment, which agents do not inherit.
configure_git() {
  local count=${GIT_CONFIG_COUNT:-0}
  export "GIT_CONFIG_KEY_$count=$1" "GIT_CONFIG_VALUE_$count=$2" GIT_CONFIG_COUNT=$((count + 1))
}

# An earlier step may have stored the token where the action must not delete it.
refuse_a_stored_token() {
  local token=$1 encoded file
  [[ -n $token ]] || return 0
  encoded=$(printf 'x-access-token:%s' "$token" | base64 --wrap=0)
  local config=${XDG_CONFIG_HOME:-$HOME/.config}
  for file in "$(git rev-parse --git-path config)" "$HOME"/{.gitconfig,.git-credentials,.netrc,.npmrc} \
    "$config"/{git/config,git/credentials,gh/hosts.yml}; do
    if [[ -f $file && ($(<"$file") == *"$token"* || $(<"$file") == *"$encoded"*) ]]; then
      fail "$file holds the job's token, and agents could read it there. Run the step that writes it after the review."
    fi
  done
}

# The merge base, and the history that reviewers read, are missing from a shallow clone.
fetch_history() {
  [[ $(git rev-parse --is-shallow-repository) == true ]] || return 0
  git fetch --quiet --unshallow --no-tags --no-recurse-submodules origin ||
    fail "Cannot fetch the history of the shallow checkout. Give actions/checkout fetch-depth: 0."
}

# verdict CODE GATE
verdict() {
  case $1 in
    0) [[ $2 == passed ]] && echo passed || echo none ;;
    4) echo failed ;;
    5) echo undecided ;;
    *) echo error ;;
  esac
}

# publish RUN FOLDER
publish() {
  "$synod" report "$1" >"$2/report.md"
  "$synod" report "$1" --format sarif >"$2/report.sarif"
  output commit "$(jq -r .snapshot.commit "$2/report.json")"
  output json "$2/report.json"
  output report "$2/report.md"
  output sarif "$2/report.sarif"
  if (($(wc -c <"$2/report.md") > max_summary)); then
    # Half a line could end inside a code span, whose text would then be markup.
    head -c "$max_summary" "$2/report.md" | sed '$d'
    printf '\nThe report is cut off here. The output named report has all of it.\n'
  else
    cat "$2/report.md"
  fi >>"$GITHUB_STEP_SUMMARY"
}

main() {
  local token=$INPUT_TOKEN reports pause code=0 id gate
  output verdict error # until the run says otherwise
  need jq "Install it on the runner."
  choose_arguments
  refuse_a_fork_with_secrets
  if ! cd -- "$INPUT_WORKING_DIRECTORY" || ! git rev-parse --git-dir >/dev/null; then
    fail "'$INPUT_WORKING_DIRECTORY' is no git checkout. Add actions/checkout before this step, or set working-directory."
  fi
  refuse_a_stored_token "$token"
  withhold_token
  fetch_history

  # Agents' words reach the log, where the runner would obey a line that looks like a workflow command.
  reports=$(mktemp -d "$work/reports.XXXXXX")
  pause=$(head -c 32 /dev/urandom | sha256sum)
  pause=${pause%% *}
  echo "::stop-commands::$pause"
  PATH=$work/agents/node_modules/.bin:$PATH SYNOD_SANDBOX=required \
    "$synod" review "${arguments[@]}" 2>&1 >"$reports/report.json" </dev/null || code=$?
  echo "::$pause::"

  output exit-code "$code"
  id=$(jq -r '.id // empty' "$reports/report.json")
  if [[ -z $id ]]; then
    fail "No review ran: $(jq -r '.error // empty | "\(.message). Next: \(.next)"' "$reports/report.json")"
  fi
  publish "$id" "$reports"
  if ((code == 0)) && [[ $(jq -r .state "$reports/report.json") != "done" ]]; then
    fail "The review has not ended. Leave --detach out of args."
  fi
  gate=$(jq -r .gate "$reports/report.json")
  output verdict "$(verdict "$code" "$gate")"
  if ((code != 0)); then
    echo "::error title=synod::The review's verdict is '$(verdict "$code" "$gate")'. The job's summary says why."
  fi
  exit "$code"
}

main
