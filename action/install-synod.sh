#!/usr/bin/env bash
# Downloads and verifies a release, or builds the action's own source.
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

case $RUNNER_ARCH in
  X64) arch=amd64 ;;
  ARM64) arch=arm64 ;;
  *) fail "synod is not made for $RUNNER_ARCH. Use an X64 or ARM64 runner." ;;
esac

# The job's Go settings are meant for its own project. An older Go fetches the toolchain that go.mod names.
build() {
  need go "Add actions/setup-go before this step, or set version to a release."
  cd "$GITHUB_ACTION_PATH"
  CGO_ENABLED=0 GOTOOLCHAIN=auto GOWORK=off GOFLAGS=-mod=readonly GOOS=linux GOARCH=$arch \
    go build -trimpath -buildvcs=false -ldflags='-s -w' -o "$synod" ./cmd/synod
}

fetch() {
  local url=$INPUT_RELEASES_URL/$INPUT_VERSION/$1
  curl --fail --silent --show-error --location --retry 3 --max-time 600 --output "$1" --url "$url" ||
    fail "Cannot download $url. Check that the release exists, or set version to source."
}

download() {
  local archive=synod_${INPUT_VERSION#v}_linux_$arch.tar.gz want=${INPUT_CHECKSUM,,} got
  cd "$(mktemp -d "$work/download.XXXXXX")"
  fetch "$archive"
  if [[ -z $want ]]; then
    fetch checksums.txt
    want=$(awk -v name="$archive" '$2 == name { print $1 }' checksums.txt)
    [[ -n $want ]] || fail "The release's checksums.txt does not list $archive. Set checksum, or choose another version."
  fi
  got=$(sha256sum "$archive")
  got=${got%% *}
  [[ $got == "$want" ]] || fail "$archive has the SHA-256 $got, not $want. Check version, checksum and releases-url."
  tar --extract --gzip --no-same-owner --file "$archive" --directory "$work/bin" synod
}

mkdir -p "$work/bin"
if [[ $INPUT_VERSION == source ]]; then
  build
else
  download
fi
