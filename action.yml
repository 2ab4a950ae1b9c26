name: synod review
description: Have coding agents from several vendors review a pull request and check each other.
branding: {icon: users, color: purple}

inputs:
  agents:
    description: The agent CLIs to install, from claude, codex, gemini and opencode, or none.
    default: claude codex
  workers:
    description: The seats, as for --workers. By default those of the base's config, or else the installed agents.
    default: ""
  fail-on:
    description: Fail on a confirmed finding at or above low, medium, high or critical. Empty leaves it to the config.
    default: high
  pull-request:
    description: The number of the pull request. Empty reviews the checkout against `base`.
    default: ${{ github.event.pull_request.number }}
  base:
    description: The git ref to review against, when there is no pull request.
    default: ""
  post:
    description: Whether to publish the review on the pull request, true or false.
    default: "true"
  args:
    description: More arguments for `synod review`, one on each line.
    default: ""
  working-directory:
    description: The folder of the checkout.
    default: .
  token:
    description: The token with which synod fetches and posts. No agent gets it.
    default: ${{ github.token }}
  version:
    description: A release such as v1.2.3, or source. By default the action's ref if that is a release, or else source.
    default: ""
  checksum:
    description: The SHA-256 that the release's archive must have. By default the one in the release's checksums.txt.
    default: ""
  releases-url:
    description: Where the releases are, for a mirror.
    default: https://github.com/synod/synod/releases/download

outputs:
  verdict:
    description: passed, failed, undecided, error, or none for a complete run that has no gate.
    value: ${{ steps.review.outputs.verdict }}
  exit-code:
    description: The exit code of `synod review`.
    value: ${{ steps.review.outputs.exit-code }}
  commit:
    description: The commit that was reviewed.
    value: ${{ steps.review.outputs.commit }}
  report:
    description: The path of the report in Markdown.
    value: ${{ steps.review.outputs.report }}
  json:
    description: The path of the report in JSON.
    value: ${{ steps.review.outputs.json }}
  sarif:
    description: The path of the report in SARIF.
    value: ${{ steps.review.outputs.sarif }}

# Inputs reach the scripts only as variables, so that none can be read as shell code.
runs:
  using: composite
  steps:
    - id: choose
      name: Choose synod's version
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/action/choose-version.sh"
      env:
        INPUT_VERSION: ${{ inputs.version }}
        INPUT_CHECKSUM: ${{ inputs.checksum }}
        ACTION_REF: ${{ github.action_ref }}

    - id: restore
      name: Restore a build of this source
      if: steps.choose.outputs.version == 'source'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.choose.outputs.binary }}
        key: ${{ steps.choose.outputs.cache-key }}

    - id: install
      name: Install synod
      if: steps.restore.outputs.cache-hit != 'true'
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/action/install-synod.sh"
      env:
        INPUT_VERSION: ${{ steps.choose.outputs.version }}
        INPUT_CHECKSUM: ${{ inputs.checksum }}
        INPUT_RELEASES_URL: ${{ inputs.releases-url }}

    # Saved now, since the job may fail at the gate, and before any code of the pull request has run.
    - id: save
      name: Save the build
      if: steps.choose.outputs.version == 'source' && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.choose.outputs.binary }}
        key: ${{ steps.choose.outputs.cache-key }}

    - id: credentials
      name: Remove the checkout's credentials
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/action/remove-credentials.sh"

    - id: agents
      name: Install the agents
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/action/install-agents.sh"
      env:
        INPUT_AGENTS: ${{ inputs.agents }}

    - id: sandbox
      name: Prepare the sandbox
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/action/prepare-sandbox.sh"

    - id: review
      name: Review
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/action/review.sh"
      env:
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_WORKERS: ${{ inputs.workers }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_PULL_REQUEST: ${{ inputs.pull-request }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_POST: ${{ inputs.post }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}

    - id: stop
      name: Stop the agents and the daemon
      if: always()
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/action/stop.sh"
