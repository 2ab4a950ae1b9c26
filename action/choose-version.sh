#!/usr/bin/env bash
# Decides between a release and a build of the action's own source, and names that build's cache entry.
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

[[ $RUNNER_OS == Linux ]] || fail "The action needs Linux, and this runner has $RUNNER_OS. Set runs-on to ubuntu-24.04."

release='^v[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$'
version=$INPUT_VERSION
if [[ -z $version && $ACTION_REF =~ $release ]]; then
  version=$ACTION_REF
fi
version=${version:-source}
[[ $version == source || $version =~ $release ]] || fail "version is '$version'. Name a release such as v1.2.3, or source."
[[ $version != source || -z $INPUT_CHECKSUM ]] || fail "checksum is for a release. Set version, or leave checksum out."

output version "$version"
output binary "$synod"
if [[ $version == source ]]; then
  # A ref such as main moves, so the key is made from the files. Prompts and pages are compiled in, too.
  cd "$GITHUB_ACTION_PATH"
  digest=$(find . -name .git -prune -o -type f -print0 | LC_ALL=C sort -z | xargs -0 sha256sum | sha256sum)
  output cache-key "synod-$RUNNER_OS-$RUNNER_ARCH-${digest%% *}"
fi
