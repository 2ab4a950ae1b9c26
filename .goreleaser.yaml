version: 2
project_name: synod

builds:
  - main: ./cmd/synod
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    # Go stamps the tag into the binary, and `synod version` reads it from there.
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    # The GitHub Action downloads an archive by this name.
    name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    files: [README.md, LICENSE, docs/*]

checksum:
  name_template: checksums.txt

release:
  github: {owner: synod, name: synod}
